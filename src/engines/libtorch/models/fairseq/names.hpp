#pragma once

#include "spec.hpp"
#include "wisdom/checkpoint/checkpoint.hpp"

namespace wisdom::libtorch::fairseq {

/// Gives the tensors the names of fairseq 0.12, drops its placeholders, and makes tied embeddings one tensor.
[[nodiscard]] checkpoint::Checkpoint with_modern_names(checkpoint::Checkpoint file, const Spec& spec);

}  // namespace wisdom::libtorch::fairseq
