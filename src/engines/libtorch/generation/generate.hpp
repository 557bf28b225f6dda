#pragma once

#include <span>

#include <ATen/core/Tensor.h>
#include <ATen/record_function.h>

#include "wisdom/worker/engine.hpp"

namespace wisdom::libtorch {

/// Runs a search to its end. `step` takes its hypotheses, and gives their scores in fp32 on the CPU.
void generate(auto& search, const auto& step, worker::Generation& progress) {
  while (!search.hypotheses().empty()) {
    const at::Tensor scores = step(search.hypotheses());
    RECORD_USER_SCOPE("search");
    search.advance(std::span(scores.data_ptr<float>(), static_cast<std::size_t>(scores.numel())));
    if (++progress.steps == 1) progress.first_token = Clock::now();
  }
}

}  // namespace wisdom::libtorch
