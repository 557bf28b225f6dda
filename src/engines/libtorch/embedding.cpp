#include <cmath>

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <fmt/format.h>

#include "wisdom/engines/libtorch/task.hpp"

namespace wisdom::libtorch {
namespace {

using engines::DenseModule;
using engines::Pooling;
using engines::SentenceModules;

/// Of one sentence's hidden states, leaving out the first `skipped`.
at::Tensor pool(const at::Tensor& sentence, std::int64_t skipped, Pooling pooling) {
  const auto tokens = sentence.slice(0, skipped);
  switch (pooling) {
    case Pooling::first:
      return tokens[0];
    case Pooling::last:
      return tokens[-1];
    case Pooling::max:
      return tokens.amax(0);
    case Pooling::mean_sqrt_length:
      return tokens.sum(0).div_(std::sqrt(tokens.size(0)));
    case Pooling::weighted_mean: {
      const auto shares = at::arange(skipped + 1, sentence.size(0) + 1, sentence.options().dtype(at::kFloat));
      return shares.div(shares.sum()).type_as(tokens).matmul(tokens);
    }
    case Pooling::mean:
      break;
  }
  return tokens.mean(0);
}

at::Tensor normalize(const at::Tensor& rows) { return rows.div(rows.norm(2, 1, true).clamp_min(1e-12)); }

class Embedding final : public Task {
 public:
  Embedding(const Blueprint& blueprint, const Compute& compute) : blueprint_(blueprint), modules_(blueprint.modules) {
    auto width = blueprint.spec.width.size * std::ssize(modules_.pooling);
    for (const auto& module : modules_.after_pooling) {
      if (const auto* dense = std::get_if<DenseModule>(&module)) {
        steps_.emplace_back(load_dense(*dense, std::exchange(width, dense->outputs.size), compute));
      } else {
        steps_.emplace_back(normalize);
      }
    }
  }

  void prepare(Weights& /*weights*/, protocol::ModelInfo& info) override {
    for (auto& dense : std::exchange(dense_weights_, {})) {
      *info.parameters += dense.parameters();
      dense.prepare();
    }
    prompt_tokens_ = static_cast<std::int64_t>(engines::prepare_pooling(blueprint_, info));
  }

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return engines::frame_for_embedding(blueprint_, text, max_length);
  }

  at::Tensor head(const at::Tensor& hidden, const TokenBatch& batch) const override {
    std::vector<at::Tensor> pooled;
    for (const auto& sentence : hidden.split_with_sizes(batch.kept_counts)) {
      const auto skipped = std::min(prompt_tokens_, sentence.size(0) - 1);
      for (const auto pooling : modules_.pooling) pooled.push_back(pool(sentence, skipped, pooling));
    }
    auto rows = at::cat(pooled).view({std::ssize(batch.kept_counts), -1});
    for (const auto& step : steps_) rows = step(rows);
    return rows.slice(1, 0, modules_.kept_dimensions);
  }

  protocol::Output decode(const at::Tensor& entry) const override {
    const auto values = values_of(entry);
    return {.vector = {values.begin(), values.end()}};
  }

 private:
  Linear load_dense(const DenseModule& dense, std::int64_t width, const Compute& compute) {
    auto& weights = dense_weights_.emplace_back(checkpoint::open_checkpoint(dense.weights), compute);
    if (dense.inputs.size != width) {
      throw weights.fault(fmt::format("its input has {} dimensions, but {}", width, dense.inputs.source),
                          "Use the modules that were saved with this model.");
    }
    return {weights.matrix({weights.take("linear.weight", {dense.outputs, dense.inputs})}),
            dense.bias ? weights.take("linear.bias", {dense.outputs}) : at::Tensor(), dense.activation};
  }

  const Blueprint& blueprint_;
  const SentenceModules& modules_;
  std::vector<std::function<at::Tensor(const at::Tensor&)>> steps_;
  std::vector<Weights> dense_weights_;  ///< Until `prepare`.
  std::int64_t prompt_tokens_ = 0;
};

}  // namespace

std::unique_ptr<Task> make_embedding(const Blueprint& blueprint, Weights& weights) {
  return std::make_unique<Embedding>(blueprint, weights.compute());
}

}  // namespace wisdom::libtorch
