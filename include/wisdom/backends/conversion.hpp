#pragma once

#include "wisdom/hub/locate.hpp"
#include "wisdom/record/run.hpp"

namespace wisdom::backends {

/// Why `tune` cannot convert the model of this ok case for another runtime, as a clause. Empty if it can.
[[nodiscard]] std::optional<std::string> why_not_converted(const record::Case& result);

/// Whether its model generates, and so is not converted, but can be saved with a script that its own library runs.
[[nodiscard]] bool is_savable_generator(const record::Case& result);

/// Whether this ok case ran in our default precision, where its library by itself would have kept the stored one.
[[nodiscard]] bool overrode_stored_precision(const record::Case& result);

/// Where the back end is open, takes the Python library that the model's users would. It may download.
[[nodiscard]] Settings with_own_library(Settings settings, const hub::Progress& progress);

}  // namespace wisdom::backends
