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
      const auto shares = at::arange(skipped + 1, sentence.size(0) + 1, at::kFloat);
      return shares.matmul(tokens).div_(shares.sum());
    }
    case Pooling::mean:
      break;
  }
  return tokens.mean(0);
}

at::Tensor normalize(const at::Tensor& rows) { return rows.div(rows.norm(2, 1, true).clamp_min(1e-12)); }

class Embedding final : public Task {
 public:
  Embedding(const Blueprint& blueprint, const SentenceModules& modules) : blueprint_(blueprint), modules_(modules) {
    auto width = blueprint.spec.width.size * std::ssize(modules.pooling);
    for (const auto& module : modules.after_pooling) {
      if (const auto* dense = std::get_if<DenseModule>(&module)) {
        steps_.emplace_back(load_dense(*dense, std::exchange(width, dense->outputs.size)));
      } else {
        steps_.emplace_back(normalize);
      }
    }
  }

  void prepare(protocol::ModelInfo& info) override {
    *info.parameters += dense_parameters_;
    prompt_tokens_ = static_cast<std::int64_t>(engines::prepare_pooling(blueprint_, info));
  }

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return engines::frame_for_embedding(blueprint_, text, max_length);
  }

  at::Tensor head(const at::Tensor& hidden, const TokenBatch& batch,
                  std::span<const Framed> /*inputs*/) const override {
    std::vector<at::Tensor> pooled;
    for (const auto& sentence : hidden.split_with_sizes(batch.lengths)) {
      const auto skipped = std::min(prompt_tokens_, sentence.size(0) - 1);
      for (const auto pooling : modules_.pooling) pooled.push_back(pool(sentence, skipped, pooling));
    }
    auto rows = at::cat(pooled).view({std::ssize(batch.lengths), -1});
    for (const auto& step : steps_) rows = step(rows);
    return rows.slice(1, 0, modules_.kept_dimensions);
  }

  protocol::Output decode(const at::Tensor& entry) const override {
    const auto dense = entry.contiguous();
    const auto* first = dense.const_data_ptr<float>();
    return {.vector = {first, first + dense.numel()}};
  }

 private:
  Linear load_dense(const DenseModule& dense, std::int64_t width) {
    Weights weights(dense.weights);
    if (dense.inputs.size != width) {
      throw weights.fault(fmt::format("its input has {} dimensions, but {}", width, dense.inputs.source),
                          "Use the modules that were saved with this model.");
    }
    Linear linear(weights.take("linear.weight", {dense.outputs, dense.inputs}),
                  dense.bias ? weights.take("linear.bias", {dense.outputs}) : at::Tensor(), dense.activation);
    dense_parameters_ += weights.parameters();
    return linear;
  }

  const Blueprint& blueprint_;
  const SentenceModules& modules_;
  std::vector<std::function<at::Tensor(const at::Tensor&)>> steps_;
  std::int64_t dense_parameters_ = 0;
  std::int64_t prompt_tokens_ = 0;
};

}  // namespace

std::unique_ptr<Task> make_embedding(const Blueprint& blueprint, Weights& /*weights*/) {
  return std::make_unique<Embedding>(blueprint, blueprint.modules);
}

}  // namespace wisdom::libtorch
