#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "layers/weights.hpp"

namespace wisdom::libtorch {

/// A reverse dictionary's table of its candidates' tokens, which later checkpoints hold.
inline constexpr std::string_view kCandidateTable = "^wisdom2subwords";

enum class Role {
  weight,
  implied,  ///< A buffer that follows from the config.
  stranger,
};

/// Names every tensor, whatever wrapped the model and however old its keys are. `anchor` is a weight that the
/// transformer always has, and `prefix` is what a model with a head calls its transformer. A name inside the
/// transformer starts with '.', one beside it with neither, and one outside the model with '^'.
/// Refuses a checkpoint with strangers, since an answer without them would be wrong.
[[nodiscard]] WeightNames name_by_anchor(const checkpoint::Checkpoint& file, std::string_view anchor,
                                         std::string_view prefix, const std::function<Role(std::string_view)>& role_of);

}  // namespace wisdom::libtorch
