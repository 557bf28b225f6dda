#pragma once

#include <span>
#include <string>
#include <vector>

#include "wisdom/record/run.hpp"

namespace wisdom::compare {

struct CommonInputs {
  /// The baselines and then the new case, with those inputs alone and in one order. Empty if they are to stay whole.
  std::vector<record::Case> cases;
  std::vector<std::string> notes;  ///< Without `cases`, one says that they differ and have nothing in common.
};

/// Of ok cases. In batches, only a batch that all have is the same work.
[[nodiscard]] CommonInputs common_inputs(std::span<const record::Case* const> baselines, const record::Case& result);

}  // namespace wisdom::compare
