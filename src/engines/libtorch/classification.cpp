#include <fmt/format.h>

#include "wisdom/engines/libtorch/task.hpp"

namespace wisdom::libtorch {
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

class Classification final : public Task {
 public:
  Classification(const Blueprint& blueprint, Weights& weights, const EncoderSpec& spec)
      : blueprint_(blueprint),
        names_(blueprint.config.get<LabelNames>("id2label", {})),
        problem_(blueprint.config.get<std::string>("problem_type", "")),
        pooler_(weights, spec.pooler, spec.width, spec.width, spec.pooler_activation),
        classifier_(weights, "classifier", spec.width, count_labels(blueprint.config, names_)) {
    blueprint.config.allow("problem_type", {"regression", "single_label_classification", "multi_label_classification"});
    blueprint.config.allow("function_to_apply", {});
  }

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return {blueprint_.tokenizer->encode(text, max_length)};
  }

  at::Tensor head(const at::Tensor& hidden, const TokenBatch& batch,
                  std::span<const Framed> /*inputs*/) const override {
    return classifier_(pooler_(hidden.index_select(0, as_tensor(batch.starts))));
  }

  protocol::Output decode(const at::Tensor& entry) const override {
    return rank(to_scores(entry), [&](std::int64_t index) {
      return names_.empty() ? fmt::format("LABEL_{}", index) : names_.at(std::to_string(index));
    });
  }

 private:
  /// As transformers' pipeline does.
  at::Tensor to_scores(const at::Tensor& logits) const {
    if (problem_ == "regression") return logits;
    return problem_ == "multi_label_classification" || logits.numel() == 1 ? logits.sigmoid() : logits.softmax(0);
  }

  const Blueprint& blueprint_;
  LabelNames names_;
  std::string problem_;
  Linear pooler_, classifier_;
};

}  // namespace

std::unique_ptr<Task> make_classification(const Blueprint& blueprint, Weights& weights) {
  return std::make_unique<Classification>(blueprint, weights, blueprint.spec);
}

}  // namespace wisdom::libtorch
