#include "encoder_network.hpp"

#include <algorithm>
#include <utility>

#include <ATen/Parallel.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <ATen/record_function.h>
#include <fmt/format.h>

#include "wisdom/core/units.hpp"

namespace wisdom::libtorch {

EncoderNetwork::EncoderNetwork(Weights weights, const EncoderSpec& spec, const ConfigFile& config)
    : spec_(spec), config_(config), weights_(std::move(weights)), encoder_(*weights_, spec) {}

void EncoderNetwork::add_pooling(std::span<const engines::Pooling> poolings) {
  poolings_.assign(poolings.begin(), poolings.end());
  pooled_width_ = spec_.width.size * std::ssize(poolings);
  head_.emplace_back([this](const at::Tensor& hidden) { return pool(hidden); });
}

void EncoderNetwork::add_dense(const engines::DenseModule& module) {
  auto& weights = dense_weights_.emplace_back(checkpoint::open_checkpoint(module.weights), weights_->compute());
  if (module.inputs.size != pooled_width_) {
    throw weights.fault(fmt::format("its input has {} dimensions, but {}", pooled_width_, module.inputs.source),
                        "Use the modules that were saved with this model.");
  }
  pooled_width_ = module.outputs.size;
  head_.emplace_back(Linear{weights.matrix({weights.take("linear.weight", {module.outputs, module.inputs})}),
                            module.bias ? weights.take("linear.bias", {module.outputs}) : at::Tensor(),
                            module.activation});
}

void EncoderNetwork::add_normalize() {
  head_.emplace_back([](const at::Tensor& rows) { return rows.div(rows.norm(2, 1, true).clamp_min(1e-12)); });
}

void EncoderNetwork::add_classifier(const Dimension& labels) {
  head_.emplace_back(Linear(*weights_, spec_.pooler, spec_.width, spec_.width, spec_.pooler_activation));
  head_.emplace_back(Linear(*weights_, spec_.classifier, spec_.width, labels));
}

void EncoderNetwork::add_token_classifier(const Dimension& labels) {
  head_.emplace_back(Linear(*weights_, "classifier", spec_.width, labels));
}

Dimension EncoderNetwork::add_masked_lm() {
  head_.emplace_back(std::cref(masked_lm_.emplace(*weights_, spec_, config_)));
  return spec_.vocabulary;
}

bool EncoderNetwork::keep_logits(std::span<const std::int64_t> ids) {
  kept_logits_.assign(ids.begin(), ids.end());
  return true;
}

engines::Training EncoderNetwork::read_training() {
  const auto& file = weights_->file();
  const auto is_wisdomify = [](const auto& tensor) { return tensor.first.find("bert_mlm.") != std::string::npos; };
  engines::Training training{.is_wisdomify = std::ranges::any_of(file.tensors, is_wisdomify)};
  if (file.hyper_parameters.contains("k")) training.slots = file.hyper_parameters.at("k");
  if (!weights_->contains(kCandidateTable)) return training;
  const auto table = weights_->take_ids(std::string(kCandidateTable));
  const auto* ids = table.const_data_ptr<std::int64_t>();
  training.table.emplace(ids, ids + table.numel());
  if (table.dim() == 2) training.slots = table.size(1);
  return training;
}

Weights EncoderNetwork::release_weights() {
  weights_->check_all_taken(
      fmt::format("the encoder of {} that {} describes", counted(static_cast<std::size_t>(spec_.layers), "layer"),
                  config_.path().string()),
      [&](const std::string& name) { return belongs_to_head(name, spec_) || name == kCandidateTable; });
  return *std::exchange(weights_, std::nullopt);
}

void EncoderNetwork::prepare(Weights& weights, protocol::ModelInfo& info) {
  for (auto& dense : std::exchange(dense_weights_, {})) {
    *info.parameters += dense.parameters();
    dense.prepare();
  }
  if (masked_lm_) masked_lm_->prepare(weights, std::exchange(kept_logits_, {}));
}

void EncoderNetwork::set_batch(std::span<const engines::TokenizedInput> inputs) {
  inputs_ = inputs;
  tokens_.clear();
  first_rows_.assign(1, 0);
  for (const auto& input : inputs) {
    tokens_.add(input, spec_);
    first_rows_.push_back(first_rows_.back() + (poolings_.empty() ? input.read.count : 1));
  }
}

void EncoderNetwork::forward() {
  result_.reset();
  auto rows = encoder_(tokens_);
  RECORD_USER_SCOPE("head");
  for (const auto& layer : head_) rows = layer(rows);
  result_ = to_host(rows);
}

at::Tensor EncoderNetwork::pool(const at::Tensor& hidden) const {
  std::vector<at::Tensor> pooled;
  for (std::int64_t first = 0; const auto& input : inputs_) {
    const auto count = static_cast<std::int64_t>(input.read.count);
    const auto rows = hidden.narrow(0, std::exchange(first, first + count), count);
    for (const auto pooling : poolings_) {
      if (pooling == engines::Pooling::max) {
        pooled.push_back(rows.amax(0));
        continue;
      }
      auto weights = engines::pooling_weights(pooling, input.read);
      // CUDA stages a copy from pageable memory before it returns, so this neither waits for the GPU nor dangles.
      const auto column =
          at::from_blob(weights.data(), {count, 1}, at::kFloat).to(hidden.device(), at::kFloat, /*non_blocking=*/true);
      // Summed in fp32, whatever the precision. A matrix product would start a BLAS that the packed path never needs.
      pooled.push_back(rows.mul(column).sum(0).type_as(rows));
    }
  }
  return at::cat(pooled).view({std::ssize(inputs_), -1});
}

engines::Rows EncoderNetwork::output(std::size_t input) const {
  const auto width = static_cast<std::size_t>(result_.size(1));
  const auto* values = result_.const_data_ptr<float>();
  return {{values + first_rows_[input] * width, values + first_rows_[input + 1] * width}, width};
}

void EncoderNetwork::parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) const {
  const auto parts = static_cast<std::size_t>(at::get_num_threads());
#pragma omp parallel for schedule(static)
  for (std::size_t part = 0; part < parts; ++part) work(count * part / parts, count * (part + 1) / parts);
}

}  // namespace wisdom::libtorch
