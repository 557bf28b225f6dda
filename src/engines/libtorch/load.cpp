#include "wisdom/engines/libtorch/load.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <torch/version.h>

#include "native_model.hpp"
#include "torchscript.hpp"
#include "wisdom/engines/tasks/task_choice.hpp"
#include "wisdom/engines/tasks/text_setup.hpp"
#include "wisdom/engines/tasks/tokenizing.hpp"

namespace wisdom::libtorch {
namespace {

ConfigFile read_config(const protocol::LoadRequest& request) {
  const auto path = fs::path(*request.paths.config_folder) / "config.json";
  if (!fs::exists(path)) throw engines::unsupported(path.parent_path(), "its modules have no transformer");
  ConfigFile config(path);
  // Before the family, so that a task which no back end has is refused as that.
  if (const auto task = engines::choose_task(request, config); engines::is_python_only(task))
    throw engines::unsupported(path, fmt::format("{} is not implemented", task));
  return config;
}

Described describe_model(const protocol::LoadRequest& request, const ConfigFile& config) {
  Described model{read_family(config), {request, config}};
  const auto& family = *model.family;
  if (std::ranges::count(family.tasks, model.setup.task) == 0) {
    const auto origin = request.settings.task ? "" : fmt::format(", the task of {},", engines::architecture_of(config));
    throw unsupported(config.path(), fmt::format("{}{} is not implemented for {}; implemented: {}", model.setup.task,
                                                 origin, architecture_in(config), fmt::join(family.tasks, ", ")));
  }
  model.setup.positions = static_cast<std::size_t>(family.positions.size - family.padding_id.value_or(-1) - 1);
  return model;
}

std::unique_ptr<worker::Model> load_network(protocol::LoadRequest request, const worker::TimeStage& time_stage) {
  std::optional<ConfigFile> config;
  if (!request.paths.data_folder) time_stage(protocol::Stage::config, [&] { config = read_config(request); });
  if (auto& precision = request.settings.precision; precision == "stored") {
    time_stage(protocol::Stage::checkpoint, [&] {
      precision = config ? declared_precision(*config).value_or("") : "fp32";  // fairseq converts whatever it loads.
      if (precision.empty()) precision = precision_of(checkpoint::open_checkpoint(*request.paths.weights));
    });
  }
  if (!config) return load_fairseq(request, time_stage);
  std::optional<Described> model;
  time_stage(protocol::Stage::config, [&] { model = describe_model(request, *config); });
  const auto load_model = model->setup.task == "text-generation" ? load_generator : load_pipeline;
  return load_model(std::move(*model), time_stage);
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
