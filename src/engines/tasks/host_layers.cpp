#include "host_layers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include "wisdom/checkpoint/checkpoint.hpp"
#include "wisdom/protocol/tensor.hpp"

namespace wisdom::engines {
namespace {

void take_maxima(Rows hidden, std::span<float> pooled) {
  std::ranges::copy(hidden[0], pooled.begin());
  for (std::size_t token = 1; token < hidden.count(); ++token) {
    std::ranges::transform(pooled, hidden[token], pooled.begin(),
                           [](float most, float own) { return std::max(most, own); });
  }
}

void add_weighted(Rows hidden, const std::vector<float>& weights, std::span<float> pooled) {
  for (std::size_t token = 0; token < weights.size(); ++token) {
    const auto weight = weights[token];
    if (weight == 0) continue;
    std::ranges::transform(pooled, hidden[token], pooled.begin(),
                           [=](float sum, float own) { return sum + weight * own; });
  }
}

/// The activations are those that `read_sentence_modules` allows.
float activate(float value, Activation activation) {
  if (activation == Activation::gelu) return value / 2 * (1 + std::erf(value / std::numbers::sqrt2_v<float>));
  if (activation == Activation::relu) return std::max(value, 0.0F);
  return activation == Activation::tanh ? std::tanh(value) : value;
}

std::vector<float> take_floats(const checkpoint::Checkpoint& file, const std::string& name,
                               const protocol::Shape& shape, const protocol::Shape& strides) {
  const auto found = file.tensors.find(name);
  if (found == file.tensors.end() || found->second.dtype != checkpoint::Dtype::f32 || found->second.shape != shape ||
      found->second.strides != strides) {
    throw unsupported(file.path,
                      fmt::format("it has no \"{}\" of {} in plain fp32", name, protocol::shape_text(shape)));
  }
  std::vector<float> values(found->second.bytes.size() / sizeof(float));
  std::memcpy(values.data(), found->second.bytes.data(), values.size() * sizeof(float));
  return values;
}

}  // namespace

std::vector<float> pool(Rows hidden, TokenRange tokens, std::span<const Pooling> poolings) {
  std::vector<float> pooled(poolings.size() * hidden.width);
  for (std::size_t place = 0; const auto pooling : poolings) {
    const auto part = std::span(pooled).subspan(place++ * hidden.width, hidden.width);
    if (pooling == Pooling::max) {
      take_maxima(hidden, part);
    } else {
      add_weighted(hidden, pooling_weights(pooling, tokens), part);
    }
  }
  return pooled;
}

std::vector<float> normalize(std::vector<float> values) {
  const auto length = std::sqrt(std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0F));
  for (auto& value : values) value /= std::max(length, 1e-12F);
  return values;
}

Dense::Dense(DenseModule module) : module_(std::move(module)) {
  const auto file = checkpoint::open_checkpoint(module_.weights);
  const auto inputs = module_.inputs.size;
  const auto outputs = module_.outputs.size;
  weight_ = take_floats(file, "linear.weight", {outputs, inputs}, {inputs, 1});
  if (module_.bias) bias_ = take_floats(file, "linear.bias", {outputs}, {1});
  bias_.resize(static_cast<std::size_t>(outputs));
}

std::vector<float> Dense::operator()(const std::vector<float>& input) const {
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

}  // namespace wisdom::engines
