#include "native_model.hpp"

#include <ATen/Parallel.h>
#include <fmt/format.h>

#include "models/weight_names.hpp"
#include "wisdom/core/units.hpp"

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

std::string architecture_in(const ConfigFile& config) { return config.get<std::string>("model_type", "bert"); }

void check_all_taken(const Weights& weights, const Family& family, const engines::TextSetup& setup) {
  weights.check_all_taken(
      fmt::format("the model of {} that {} describes", counted(static_cast<std::size_t>(family.layers), "layer"),
                  setup.config.path().string()),
      [&](const std::string& name) { return family.belongs_to_head(name) || name == kCandidateTable; });
}

Weights NativeModel::open_weights(const Family& family, const engines::TextSetup& setup) const {
  auto file = checkpoint::open_checkpoint(*setup.request.paths.weights);
  auto names = family.name_weights(file);
  return {std::move(file), compute, std::move(names)};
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
    at::set_num_threads(threads_);  // Converting weights already uses them.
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
