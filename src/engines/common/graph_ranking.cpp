#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph_task.hpp"
#include "wisdom/engines/common/labels.hpp"

namespace wisdom::engines {
namespace {

/// The best logits, as scores.
protocol::Output rank(const std::vector<float>& logits, Scoring scoring,
                      const std::function<std::string(std::int64_t)>& label) {
  if (std::ranges::any_of(logits, [](float logit) { return std::isnan(logit); })) throw protocol::NotANumber();
  std::vector<std::size_t> order(logits.size());
  std::iota(order.begin(), order.end(), 0);
  const auto best = std::span(order).first(std::min(order.size(), protocol::kMostLabels));
  std::ranges::partial_sort(order, order.begin() + std::ssize(best), std::greater(),
                            [&](auto at) { return logits[at]; });

  const auto highest = logits[best.front()];
  double sum = 0;
  for (const auto logit : logits) sum += std::exp(logit - highest);
  protocol::Output output;
  for (const auto at : best) {
    double score = logits[at];
    if (scoring == Scoring::sigmoid) score = 1 / (1 + std::exp(-score));
    if (scoring == Scoring::softmax) score = std::exp(score - highest) / sum;
    output.labels.push_back(label(static_cast<std::int64_t>(at)));
    output.scores.push_back(score);
  }
  return output;
}

class Classification final : public GraphTask {
 public:
  explicit Classification(const TextSetup& setup) : setup_(setup), labels_(setup.config) {}

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return {setup_.tokenizer->encode(text, max_length)};
  }

  std::vector<float> head(std::span<const Result> results, const protocol::Shape& padded, std::size_t member,
                          const Framed& /*input*/) const override {
    const auto& logits = choose_result(results, {"logits"});
    require_shape(logits, {padded[0], labels_.count().size}, setup_);
    return read_rows(logits, member, 1);
  }

  protocol::Output decode(std::vector<float> values) const override {
    return rank(values, labels_.scoring(), [&](std::int64_t index) { return labels_.name(index); });
  }

 private:
  const TextSetup& setup_;
  Labels labels_;
};

class TokenClassification final : public GraphTask {
 public:
  explicit TokenClassification(const TextSetup& setup) : setup_(setup), labels_(setup.config) {}

  std::vector<float> head(std::span<const Result> results, const protocol::Shape& padded, std::size_t member,
                          const Framed& input) const override {
    const auto& logits = choose_result(results, {"logits"});
    require_shape(logits, {padded[0], padded[1], labels_.count().size}, setup_);
    return read_rows(logits, member * static_cast<std::size_t>(padded[1]), input.encoding.ids.size());
  }

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return {setup_.tokenizer->encode(text, max_length)};
  }

  protocol::Output decode(std::vector<float> values) const override { return label_tokens(values, labels_); }

 private:
  const TextSetup& setup_;
  Labels labels_;
};

class FillMask final : public GraphTask {
 public:
  explicit FillMask(const TextSetup& setup)
      : setup_(setup),
        mask_(setup.need(setup.tokenizer->special().mask, "mask")),
        vocabulary_(setup.config.size("vocab_size").value_or(setup.tokenizer->size())) {}

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return frame_with_mask(*setup_.tokenizer, mask_, text, max_length);
  }

  std::vector<float> head(std::span<const Result> results, const protocol::Shape& padded, std::size_t member,
                          const Framed& input) const override {
    const auto& logits = choose_result(results, {"logits"});
    require_shape(logits, {padded[0], padded[1], vocabulary_}, setup_);
    return read_rows(logits, member * static_cast<std::size_t>(padded[1]) + input.focus, 1);
  }

  protocol::Output decode(std::vector<float> values) const override {
    return rank(values, Scoring::softmax, [&](std::int64_t id) { return token_label(*setup_.tokenizer, id); });
  }

 private:
  const TextSetup& setup_;
  std::int32_t mask_;
  std::int64_t vocabulary_;
};

}  // namespace

std::unique_ptr<GraphTask> make_graph_classification(const TextSetup& setup, protocol::ModelInfo& /*info*/) {
  return std::make_unique<Classification>(setup);
}

std::unique_ptr<GraphTask> make_graph_token_classification(const TextSetup& setup, protocol::ModelInfo& /*info*/) {
  return std::make_unique<TokenClassification>(setup);
}

std::unique_ptr<GraphTask> make_graph_fill_mask(const TextSetup& setup, protocol::ModelInfo& /*info*/) {
  return std::make_unique<FillMask>(setup);
}

}  // namespace wisdom::engines
