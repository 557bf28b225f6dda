#pragma once

#include "wisdom/core/files.hpp"
#include "wisdom/record/run.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// A screen for each case that has a profile; of many, only those that failed. `folder` is that of the results.
[[nodiscard]] Document profiles_view(const record::Run& run, const fs::path& folder);

}  // namespace wisdom::report
