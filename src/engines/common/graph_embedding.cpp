#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include "graph_task.hpp"
#include "wisdom/checkpoint/checkpoint.hpp"

namespace wisdom::engines {
namespace {

using Vector = std::vector<float>;

/// Of one sentence's hidden states, leaving out the first `skipped`.
Vector pool(std::span<const float> hidden, std::size_t width, std::size_t skipped, Pooling pooling) {
  const auto tokens = hidden.size() / width;
  const auto start = hidden.subspan((pooling == Pooling::last ? tokens - 1 : skipped) * width, width);
  Vector pooled(start.begin(), start.end());
  if (pooling == Pooling::first || pooling == Pooling::last) return pooled;
  if (pooling != Pooling::max) pooled.assign(width, 0);
  float shares = 0;
  for (auto token = skipped; token < tokens; ++token) {
    const auto row = hidden.subspan(token * width, width);
    const auto share = pooling == Pooling::weighted_mean ? static_cast<float>(token + 1) : 1;
    shares += share;
    for (std::size_t at = 0; at < width; ++at) {
      pooled[at] = pooling == Pooling::max ? std::max(pooled[at], row[at]) : pooled[at] + share * row[at];
    }
  }
  if (pooling == Pooling::max) return pooled;
  for (auto& value : pooled) value /= pooling == Pooling::mean_sqrt_length ? std::sqrt(shares) : shares;
  return pooled;
}

Vector normalize(Vector values) {
  const auto length = std::sqrt(std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0F));
  for (auto& value : values) value /= std::max(length, 1e-12F);
  return values;
}

/// The activations are those that `read_sentence_modules` allows.
float activate(float value, Activation activation) {
  if (activation == Activation::gelu) return value / 2 * (1 + std::erf(value / std::numbers::sqrt2_v<float>));
  if (activation == Activation::relu) return std::max(value, 0.0F);
  return activation == Activation::tanh ? std::tanh(value) : value;
}

class Dense {
 public:
  explicit Dense(DenseModule module) : module_(std::move(module)) {
    const auto file = checkpoint::open_checkpoint(module_.weights);
    const auto inputs = module_.inputs.size;
    const auto outputs = module_.outputs.size;
    weight_ = take(file, "linear.weight", {outputs, inputs}, {inputs, 1});
    bias_ = module_.bias ? take(file, "linear.bias", {outputs}, {1}) : Vector(static_cast<std::size_t>(outputs));
  }

  Vector operator()(const Vector& input) const {
    if (std::ssize(input) != module_.inputs.size) {
      throw Error(Fault::model_files, fmt::format("cannot use {}", module_.weights.string()),
                  fmt::format("its input has {} dimensions, but {}", input.size(), module_.inputs.source),
                  "Use the modules that were saved with this model.");
    }
    auto output = bias_;
    for (std::size_t row = 0; row < output.size(); ++row) {
      const auto sum = std::transform_reduce(input.begin(), input.end(), &weight_[row * input.size()], output[row]);
      output[row] = activate(sum, module_.activation);
    }
    return output;
  }

 private:
  static Vector take(const checkpoint::Checkpoint& file, const std::string& name, const protocol::Shape& shape,
                     const protocol::Shape& strides) {
    const auto found = file.tensors.find(name);
    if (found == file.tensors.end() || found->second.dtype != checkpoint::Dtype::f32 || found->second.shape != shape ||
        found->second.strides != strides) {
      throw unsupported(file.path,
                        fmt::format("it has no \"{}\" of {} in plain fp32", name, protocol::shape_text(shape)));
    }
    Vector values(found->second.bytes.size() / sizeof(float));
    std::memcpy(values.data(), found->second.bytes.data(), values.size() * sizeof(float));
    return values;
  }

  DenseModule module_;
  Vector weight_, bias_;
};

class Embedding final : public GraphTask {
 public:
  Embedding(const TextSetup& setup, protocol::ModelInfo& info)
      : setup_(setup),
        width_(setup.config.size("hidden_size").value_or(setup.config.size("dim").value_or(-1))),
        prompt_tokens_(prepare_pooling(setup, info)) {
    for (const auto& module : setup.modules.after_pooling) {
      if (const auto* dense = std::get_if<DenseModule>(&module)) {
        steps_.emplace_back(Dense(*dense));
      } else {
        steps_.emplace_back(normalize);
      }
    }
  }

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return frame_for_embedding(setup_, text, max_length);
  }

  Vector head(std::span<const Result> results, const protocol::Shape& padded, std::size_t member,
              const Framed& input) const override {
    const auto& result = choose_result(results, {"sentence_embedding", "last_hidden_state", "token_embeddings"});
    // Such a graph has the modules inside it.
    if (result.name == "sentence_embedding") {
      require_shape(result, {padded[0], -1}, setup_);
      return read_rows(result, member, 1);
    }
    require_shape(result, {padded[0], padded[1], width_}, setup_);
    const auto tokens = input.encoding.ids.size();
    const auto hidden = read_rows(result, member * static_cast<std::size_t>(padded[1]), tokens);
    Vector values;
    for (const auto pooling : setup_.modules.pooling) {
      const auto pooled = pool(hidden, hidden.size() / tokens, std::min(prompt_tokens_, tokens - 1), pooling);
      values.insert(values.end(), pooled.begin(), pooled.end());
    }
    for (const auto& step : steps_) values = step(std::move(values));
    return values;
  }

  protocol::Output decode(Vector values) const override {
    const auto kept = setup_.modules.kept_dimensions;
    if (kept && *kept < std::ssize(values)) values.resize(static_cast<std::size_t>(*kept));
    return {.vector = std::move(values)};
  }

 private:
  const TextSetup& setup_;
  std::int64_t width_;
  std::size_t prompt_tokens_;
  std::vector<std::function<Vector(Vector)>> steps_;
};

}  // namespace

std::unique_ptr<GraphTask> make_graph_embedding(const TextSetup& setup, protocol::ModelInfo& info) {
  return std::make_unique<Embedding>(setup, info);
}

}  // namespace wisdom::engines
