#include "wisdom/engines/common/labels.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "wisdom/core/units.hpp"

namespace wisdom::engines {
namespace {

using LabelNames = std::map<std::string, std::string>;

Extent count_labels(const ConfigFile& config, const LabelNames& names) {
  if (names.empty()) return read_extent(config, "num_labels", 2);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!names.contains(std::to_string(index))) throw config.damaged("id2label", fmt::format("{} is missing", index));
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

std::string Labels::name(std::int64_t index) const {
  return names_.empty() ? fmt::format("LABEL_{}", index) : names_.at(std::to_string(index));
}

protocol::Output label_tokens(std::span<const float> logits, const Labels& labels) {
  protocol::Output output;
  const auto count = static_cast<std::size_t>(labels.count().size);
  for (; !logits.empty(); logits = logits.subspan(count)) {
    const auto row = logits.first(count);
    const auto best = std::ranges::max_element(row);
    double sum = 0;
    for (const auto logit : row) sum += std::exp(logit - *best);
    output.token_labels.push_back(labels.name(best - row.begin()));
    output.token_scores.push_back(1 / sum);
  }
  return output;
}

std::string token_label(const text::Tokenizer& tokenizer, std::int64_t id) {
  const auto token = tokenizer.token(static_cast<std::int32_t>(id));
  return token.empty() ? fmt::format("<id {}>", id) : std::string(token);
}

}  // namespace wisdom::engines
