#pragma once

#include "torch_tensor.hpp"

namespace wisdom::checkpoint {

/// Picks the model's weights and hyper-parameters out of what `torch.save` was given. Asks for no other storage.
[[nodiscard]] Checkpoint read_state_dict(const pickle::Value& saved, const FindStorage& find_storage,
                                         const fs::path& path);

}  // namespace wisdom::checkpoint
