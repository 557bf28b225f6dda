#pragma once

#include <map>
#include <string>
#include <string_view>

#include "wisdom/checkpoint/checkpoint.hpp"
#include "wisdom/engines/libtorch/family.hpp"

namespace wisdom::libtorch {

/// From our name for a tensor to its name in the file.
using WeightNames = std::map<std::string, std::string, std::less<>>;

/// A reverse dictionary's table of its candidates' tokens, which later checkpoints hold.
inline constexpr std::string_view kCandidateTable = "^wisdom2subwords";

/// Without what wrappers add, and with a dot in front, so that every part of it starts with one.
[[nodiscard]] std::string modern_name(std::string_view in_file);

/// Names every tensor as `EncoderSpec` does, whatever wrapped the model and however old its keys are. A tensor
/// outside the model gets '^' before its name. Buffers that the config implies are left out.
/// Refuses a checkpoint with weights that the family doesn't have, since a score without them would be wrong.
[[nodiscard]] WeightNames name_weights(const checkpoint::Checkpoint& file, const EncoderSpec& spec);

[[nodiscard]] bool belongs_to_head(std::string_view name, const EncoderSpec& spec);

}  // namespace wisdom::libtorch
