#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wisdom/record/run.hpp"

namespace wisdom::analysis {

/// Cases of one model that ended the same way.
struct FailureGroup {
  std::string model;
  std::string cause;    ///< "timeout in checkpoint: the case did not end within 20 s"
  std::string pattern;  ///< "in every setting", "only at batch=8", "in 1 of 6 settings"
  std::string advice;   ///< Whether to run it again or to look at the model, or why it is expected.
  bool expected = false;
  std::vector<const record::Case*> cases;
};

/// The unexpected ones first. Cases that never ended are grouped across models; `model` is empty if they have several.
[[nodiscard]] std::vector<FailureGroup> group_failures(const record::Run& run);

/// Those that the suite expects to fail, and that are ok.
[[nodiscard]] std::vector<const record::Case*> unexpected_passes(const record::Run& run);
/// What to tell of one of those, which the sentence calls `name`.
[[nodiscard]] std::string unexpected_pass_text(std::string_view name, const record::Case& result);

}  // namespace wisdom::analysis
