#pragma once

#include "source.hpp"

namespace wisdom::hub {

/// The names that exporters give to a graph of this format and precision, the preferred one first.
[[nodiscard]] Names graph_names(const Parts& parts);

/// The files that hold a graph's weights, relative to its folder. Any other file has none.
[[nodiscard]] Names data_of_graph(const fs::path& path);

[[nodiscard]] Error no_graph(std::string_view model, const Names& names);

}  // namespace wisdom::hub
