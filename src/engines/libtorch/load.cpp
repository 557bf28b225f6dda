#include "wisdom/engines/libtorch/load.hpp"

#include <torch/version.h>

#include "torchscript.hpp"
#include "wisdom/engines/libtorch/native_model.hpp"
#include "wisdom/engines/tasks/text_setup.hpp"
#include "wisdom/engines/tasks/tokenizing.hpp"

namespace wisdom::libtorch {
namespace {

std::unique_ptr<worker::Model> load_network(const protocol::LoadRequest& request, const worker::TimeStage& time_stage) {
  if (request.paths.data_folder) return load_fairseq(request, time_stage);
  std::optional<ConfigFile> config;
  time_stage(protocol::Stage::config, [&] { config.emplace(fs::path(*request.paths.config_folder) / "config.json"); });
  const bool generates = config->get<std::string>("model_type", "") == "gpt2";
  return (generates ? load_gpt2 : load_encoder)(request, *config, time_stage);
}

}  // namespace

protocol::EngineInfo engine_info() { return {"libtorch", {{"libtorch", TORCH_VERSION}, {"compiler", __VERSION__}}}; }

std::unique_ptr<worker::Model> load(const protocol::LoadRequest& request, const worker::TimeStage& time_stage) {
  if (request.settings.task == "tokenize" || request.paths.graph_format) {
    engines::require_cpu(request.settings);
    if (request.settings.optimize) {
      throw Error(Fault::unsupported, "--optimize means nothing to a TorchScript file or a tokenizer", "Leave it out.");
    }
    if (request.settings.task == "tokenize") return engines::load_tokenizing(request, time_stage);
    return engines::load_graph(request, time_stage, [&] { return open_torchscript(request, time_stage); });
  }
  std::unique_ptr<worker::Model> model;
  translating_errors([&] { model = load_network(request, time_stage); });
  return model;
}

}  // namespace wisdom::libtorch
