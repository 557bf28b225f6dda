#include "wisdom/engines/libtorch/native_model.hpp"

#include <ATen/Parallel.h>

namespace wisdom::libtorch {

std::optional<std::string> declared_precision(const ConfigFile& config) {
  const auto name = config.get("dtype", config.get("torch_dtype", Json()));
  if (!name.is_string()) return std::nullopt;
  return name == "bfloat16" ? "bf16" : name == "float16" ? "fp16" : "fp32";
}

std::string precision_of(const checkpoint::Checkpoint& file) {
  for (const auto& [name, tensor] : file.tensors) {
    if (tensor.dtype == checkpoint::Dtype::bf16) return "bf16";
    if (tensor.dtype == checkpoint::Dtype::f16) return "fp16";
    if (tensor.dtype == checkpoint::Dtype::f32) break;
  }
  return "fp32";
}

protocol::ModelInfo NativeModel::info() const {
  auto described = facts;
  compute.describe(described);
  return described;
}

void NativeModel::load_weights(const ConfigFile* config, const worker::TimeStage& time_stage,
                               const std::function<Weights()>& build, const std::function<void(Weights&)>& finish) {
  std::optional<Weights> weights;
  time_stage(protocol::Stage::checkpoint, [&] {
    at::set_num_threads(threads_);  // Converting weights to fp32 already uses them.
    facts.parameters = weights.emplace(build()).parameters();
    if (config != nullptr) facts.stored_precision = declared_precision(*config).value_or(precision_of(weights->file()));
  });
  time_stage(protocol::Stage::prepare, [&] {
    compute.open(facts);
    if (finish) finish(*weights);
    weights->prepare();
    weights.reset();
  });
}

}  // namespace wisdom::libtorch
