#pragma once

#include "wisdom/record/run.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// The summary of several cases: at most `most_rows` of them, their stages if they are few, whether their
/// answers agree, their sweeps, and their failures by cause.
[[nodiscard]] Document run_view(const record::Run& run, std::size_t most_rows);

/// A line for each case that is ok although the suite expects it to fail.
[[nodiscard]] Document unexpected_pass_view(const record::Run& run);

}  // namespace wisdom::report
