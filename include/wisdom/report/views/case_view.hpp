#pragma once

#include "wisdom/record/run.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// What was measured, its stages, at most `most_inputs` of its inputs, and its warnings.
[[nodiscard]] Document case_view(const record::Case& result, std::size_t most_inputs);

/// What its samples prove, if anything.
[[nodiscard]] Document findings_view(const record::Case& result);

/// The status, stage, message and log of a case that isn't ok; else nothing.
[[nodiscard]] Document failure_view(const record::Case& result);

/// For the end of a plain run: that native times are not Python's. Empty for any other engine.
[[nodiscard]] Document python_hint(const record::Case& result);

}  // namespace wisdom::report
