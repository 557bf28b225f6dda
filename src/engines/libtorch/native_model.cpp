#include "wisdom/engines/libtorch/native_model.hpp"

#include <ATen/Parallel.h>

namespace wisdom::libtorch {

protocol::ModelInfo NativeModel::info() const {
  auto described = facts;
  compute.describe(described);
  return described;
}

void NativeModel::load_weights(const worker::TimeStage& time_stage, const std::function<Weights()>& build,
                               const std::function<void(Weights&)>& finish) {
  std::optional<Weights> weights;
  time_stage(protocol::Stage::checkpoint, [&] {
    at::set_num_threads(threads_);  // Converting weights to fp32 already uses them.
    facts.parameters = weights.emplace(build()).parameters();
  });
  time_stage(protocol::Stage::prepare, [&] {
    compute.open(facts);
    if (finish) finish(*weights);
    weights->prepare();
    weights.reset();
  });
}

}  // namespace wisdom::libtorch
