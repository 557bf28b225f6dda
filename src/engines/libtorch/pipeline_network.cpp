#include "pipeline_network.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <ATen/Parallel.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <ATen/record_function.h>
#include <fmt/format.h>

#include "models/weight_names.hpp"

namespace wisdom::libtorch {

PipelineNetwork::PipelineNetwork(Weights weights, const Family& family)
    : family_(family), weights_(std::move(weights)), transformer_(family.transformer(*weights_)) {}

void PipelineNetwork::add_pooling(std::span<const engines::Pooling> poolings) {
  poolings_.assign(poolings.begin(), poolings.end());
  pooled_width_ = family_.width.size * std::ssize(poolings);
  head_.emplace_back([this](const at::Tensor& hidden) { return pool(hidden); });
}

void PipelineNetwork::add_dense(const engines::DenseModule& module) {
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

void PipelineNetwork::add_normalize() {
  head_.emplace_back([](const at::Tensor& rows) { return rows.div(rows.norm(2, 1, true).clamp_min(1e-12)); });
}

void PipelineNetwork::add_classifier(const Dimension& labels) {
  reads_all_ = family_.classifies_mean;
  if (reads_all_) add_pooling(std::array{engines::Pooling::mean});
  std::ranges::move(family_.classifier(*weights_, labels), std::back_inserter(head_));
}

void PipelineNetwork::add_token_classifier(const Dimension& labels) {
  head_ = family_.token_classifier(*weights_, labels);
}

Dimension PipelineNetwork::add_masked_lm() {
  head_.emplace_back(std::cref(masked_lm_.emplace(family_.language_head(*weights_))));
  return family_.vocabulary;
}

bool PipelineNetwork::keep_logits(std::span<const std::int64_t> ids) {
  kept_logits_.assign(ids.begin(), ids.end());
  return true;
}

engines::Training PipelineNetwork::read_training() {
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

Weights PipelineNetwork::release_weights() { return *std::exchange(weights_, std::nullopt); }

void PipelineNetwork::prepare(Weights& weights, protocol::ModelInfo& info) {
  for (auto& dense : std::exchange(dense_weights_, {})) {
    *info.parameters += dense.parameters();
    dense.prepare();
  }
  if (masked_lm_) masked_lm_->prepare(weights, std::exchange(kept_logits_, {}));
}

void PipelineNetwork::add_tokens(const text::Encoding& sentence, engines::TokenRange read) {
  const auto first = tokens_.ids.size() + read.first;
  for (auto row = first; row < first + read.count; ++row) tokens_.kept.push_back(static_cast<std::int64_t>(row));
  tokens_.mask.add_sentence(std::ssize(sentence.ids));
  auto position = family_.padding_id.value_or(-1);
  for (std::size_t place = 0; const auto id : sentence.ids) {
    tokens_.ids.push_back(id);
    tokens_.positions.push_back(id == family_.padding_id ? id : ++position);
    tokens_.segments.push_back(place++ < sentence.first_segment ? 0 : 1);
  }
}

void PipelineNetwork::set_batch(std::span<const engines::TokenizedInput> inputs) {
  read_.clear();
  tokens_.clear();
  first_rows_.assign(1, 0);
  for (const auto& input : inputs) {
    read_.push_back(reads_all_ ? engines::TokenRange{0, input.encoding.ids.size()} : input.read);
    add_tokens(input.encoding, read_.back());
    first_rows_.push_back(first_rows_.back() + (poolings_.empty() ? input.read.count : 1));
  }
}

void PipelineNetwork::forward() {
  result_.reset();
  auto rows = transformer_(tokens_);
  RECORD_USER_SCOPE("head");
  for (const auto& layer : head_) rows = layer(rows);
  result_ = to_host(rows);
}

at::Tensor PipelineNetwork::pool(const at::Tensor& hidden) const {
  std::vector<at::Tensor> pooled;
  for (std::int64_t first = 0; const auto& read : read_) {
    const auto count = static_cast<std::int64_t>(read.count);
    const auto rows = hidden.narrow(0, std::exchange(first, first + count), count);
    for (const auto pooling : poolings_) {
      if (pooling == engines::Pooling::max) {
        pooled.push_back(rows.amax(0));
        continue;
      }
      auto weights = engines::pooling_weights(pooling, read);
      // CUDA stages a copy from pageable memory before it returns, so this neither waits for the GPU nor dangles.
      const auto column =
          at::from_blob(weights.data(), {count, 1}, at::kFloat).to(hidden.device(), at::kFloat, /*non_blocking=*/true);
      // Summed in fp32, whatever the precision. A matrix product would start a BLAS that the packed path never needs.
      pooled.push_back(rows.mul(column).sum(0).type_as(rows));
    }
  }
  return at::cat(pooled).view({std::ssize(read_), -1});
}

engines::Rows PipelineNetwork::output(std::size_t input) const {
  const auto width = static_cast<std::size_t>(result_.size(1));
  const auto* values = result_.const_data_ptr<float>();
  return {{values + first_rows_[input] * width, values + first_rows_[input + 1] * width}, width};
}

void PipelineNetwork::parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) const {
  const auto parts = static_cast<std::size_t>(at::get_num_threads());
#pragma omp parallel for schedule(static)
  for (std::size_t part = 0; part < parts; ++part) work(count * part / parts, count * (part + 1) / parts);
}

}  // namespace wisdom::libtorch
