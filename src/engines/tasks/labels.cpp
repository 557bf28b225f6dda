#include "labels.hpp"

#include <fmt/format.h>

#include "wisdom/core/units.hpp"

namespace wisdom::engines {
namespace {

using LabelNames = std::map<std::string, std::string>;

Dimension count_labels(const ConfigFile& config, const LabelNames& names) {
  if (names.empty()) return read_dimension(config, "num_labels", 2);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!names.contains(std::to_string(index)))
      throw unsupported(config.path(), fmt::format("its id2label lacks {}", index));
  }
  return {std::ssize(names),
          fmt::format("{} has {} in id2label", config.path().string(), counted(names.size(), "label"))};
}

}  // namespace

Labels::Labels(const ConfigFile& config)
    : names_(config.get<LabelNames>("id2label", {})), count_(count_labels(config, names_)) {
  config.allow("problem_type", {"regression", "single_label_classification", "multi_label_classification"});
  config.allow("function_to_apply", {});
  const auto problem = config.get<std::string>("problem_type", "");
  if (problem == "multi_label_classification" || count_.size == 1) scoring_ = Scoring::sigmoid;
  if (problem == "regression") scoring_ = Scoring::raw;
}

std::string Labels::name(std::size_t index) const {
  return names_.empty() ? fmt::format("LABEL_{}", index) : names_.at(std::to_string(index));
}

}  // namespace wisdom::engines
