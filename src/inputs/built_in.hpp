#pragma once

#include "wisdom/inputs/workload.hpp"

/// Stored runs are comparable only while these stay as they are.
namespace wisdom::inputs {

/// Questions, each with a passage that answers it.
[[nodiscard]] Workload built_in_pairs();

/// Topics of the built-in sentences.
[[nodiscard]] std::vector<std::string> built_in_labels();

}  // namespace wisdom::inputs
