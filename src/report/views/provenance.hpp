#pragma once

#include <string>
#include <utility>
#include <vector>

#include "wisdom/record/run.hpp"

namespace wisdom::report {

/// Where, with what and on which files a case was measured: names and their values.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> provenance(const record::Case& result);

}  // namespace wisdom::report
