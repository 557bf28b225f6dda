#include "wisdom/engines/libtorch/task.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace wisdom::libtorch {

protocol::Output rank(const at::Tensor& scores, const std::function<std::string(std::int64_t)>& label) {
  const auto [values, indices] = scores.topk(std::min<std::int64_t>(scores.numel(), protocol::kMostLabels));
  protocol::Output output;
  for (std::int64_t place = 0; place < values.numel(); ++place) {
    output.labels.push_back(label(indices.const_data_ptr<std::int64_t>()[place]));
    output.scores.push_back(values.const_data_ptr<float>()[place]);
  }
  return output;
}

std::unique_ptr<Task> make_task(const Blueprint& blueprint, Weights& weights) {
  static const std::map<std::string, std::unique_ptr<Task> (*)(const Blueprint&, Weights&)> tasks{
      {"embedding", make_embedding},
      {"classification", make_classification},
      {"token-classification", make_token_classification},
      {"fill-mask", make_fill_mask},
      {"reverse-dictionary", make_reverse_dictionary},
  };
  const auto& settings = blueprint.request.settings;
  const bool ranks_candidates = weights.file().hyper_parameters.contains("k") || weights.contains(kCandidateTable);
  if (ranks_candidates && blueprint.task == "fill-mask" && !settings.task) {
    throw weights.fault("it is a reverse dictionary, and holds no candidates to rank",
                        "Add --candidates FILE, or time its language model alone with --task fill-mask.");
  }
  if (!tasks.contains(blueprint.task)) {
    throw unsupported(blueprint.config.path(), fmt::format("{} is not implemented for an encoder", blueprint.task));
  }
  return tasks.at(blueprint.task)(blueprint, weights);
}

}  // namespace wisdom::libtorch
