#include "network.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/log_softmax.h>
#include <ATen/ops/zeros.h>
#include <ATen/record_function.h>
#include <fmt/format.h>

namespace wisdom::libtorch::fairseq {
namespace {

constexpr double kNormEpsilon = 1e-5;
constexpr std::int64_t kFirstPosition = kPadding + 1;

/// All sines, then all cosines, then a zero if the width is odd. In fp32, so as to round as fairseq does.
at::Tensor make_sinusoids(std::int64_t count, std::int64_t width) {
  const auto half = width / 2;
  const auto rates = at::arange(half, at::kFloat).mul(-std::log(10000.0) / static_cast<double>(half - 1)).exp();
  const auto angles = at::arange(count, at::kFloat).outer(rates);
  return at::cat({angles.sin(), angles.cos(), at::zeros({count, width % 2})}, 1);
}

/// Takes the blocks of one layer.
struct Blocks {
  [[nodiscard]] std::string in(std::string_view part, std::string_view suffix = "") const {
    return fmt::format("{}.layers.{}.{}{}", stack.name, index, part, suffix);
  }

  [[nodiscard]] NormPlacement norm_placement() const {
    return stack.norm_first ? NormPlacement::before : NormPlacement::after;
  }

  [[nodiscard]] Linear projections(std::string_view block, std::string_view letters, const Dimension& inputs) const {
    std::vector<std::pair<std::string, Dimension>> parts;
    parts.reserve(letters.size());
    for (const auto letter : letters) parts.emplace_back(in(block, fmt::format(".{}_proj", letter)), stack.width);
    return Linear::side_by_side(weights, parts, inputs);
  }

  [[nodiscard]] AttentionBlock attention(std::string_view block, std::string_view letters) const {
    return {.project = projections(block, letters, stack.width),
            .attention = {weights.compute(), stack.heads, stack.width.size / stack.heads},
            .out = {weights, in(block, ".out_proj"), stack.width, stack.width},
            .norm = Norm(weights, in(block, "_layer_norm"), stack.width, kNormEpsilon),
            .norm_placement = norm_placement()};
  }

  [[nodiscard]] FeedForwardBlock feed_forward(Activation activation) const {
    return {.expand = {weights, in("fc1"), stack.width, stack.inner_width, {.activation = activation}},
            .contract = {weights, in("fc2"), stack.inner_width, stack.width},
            .norm = Norm(weights, in("final_layer_norm"), stack.width, kNormEpsilon),
            .norm_placement = norm_placement()};
  }

  Weights& weights;
  const StackSpec& stack;
  std::int64_t index;
};

/// A stack whose weights are of a version before `since` has none, whatever its settings say.
std::optional<Norm> take_final_norm(Weights& weights, const StackSpec& stack, float since) {
  const auto version = stack.name + ".version";
  if (!stack.final_norm || !weights.contains(version)) return std::nullopt;
  // From a copy, since it is no parameter.
  if (Weights(weights).take(version, {{1, "a version is one number"}}).item<float>() < since) return std::nullopt;
  return Norm(weights, stack.name + ".layer_norm", stack.width, kNormEpsilon);
}

}  // namespace

Embedding::Embedding(Weights& weights, const Spec& spec, const StackSpec& stack)
    : tokens_(weights, stack.name + ".embed_tokens", stack.vocabulary, stack.width),
      scale_(spec.scales_embeddings ? std::sqrt(static_cast<double>(stack.width.size)) : 1),
      position_kind_(stack.position_kind) {
  if (position_kind_ == Positions::learned) {
    const Dimension rows{stack.positions.size + kFirstPosition, stack.positions.source + ", and this is to be 2 more"};
    learned_.emplace(weights, stack.name + ".embed_positions", rows, stack.width);
  }
  if (spec.norms_embeddings) norm_.emplace(weights, stack.name + ".layernorm_embedding", stack.width, kNormEpsilon);
}

at::Tensor Embedding::operator()(std::span<const std::int64_t> ids, std::vector<std::int64_t> places) {
  RECORD_USER_SCOPE("embeddings");
  const auto hidden = tokens_(ids).mul_(scale_);
  for (auto& place : places) place += kFirstPosition;
  if (learned_) hidden.add_((*learned_)(places));
  if (position_kind_ == Positions::sinusoidal) {
    if (const auto last = std::ranges::max(places); !sinusoids_.defined() || last >= sinusoids_.size(0)) {
      sinusoids_ = make_sinusoids(2 * last, hidden.size(1)).to(hidden.options());
    }
    hidden.add_(select_rows(sinusoids_, places));
  }
  return norm_ ? (*norm_)(hidden) : hidden;
}

SourceEncoder::SourceEncoder(Weights& weights, const Spec& spec)
    : embedding_(weights, spec, spec.encoder), norm_(take_final_norm(weights, spec.encoder, 2)) {
  for (std::int64_t index = 0; index < spec.encoder.layers; ++index) {
    const Blocks blocks{weights, spec.encoder, index};
    layers_.push_back({fmt::format("encoder layer {}", index), blocks.attention("self_attn", "qkv"),
                       blocks.feed_forward(spec.activation)});
  }
}

at::Tensor SourceEncoder::operator()(std::span<const text::Ids> sentences) {
  std::vector<std::int64_t> ids, places;
  AttentionMask mask;
  for (const auto& sentence : sentences) {
    ids.insert(ids.end(), sentence.begin(), sentence.end());
    places.resize(ids.size());
    std::iota(places.end() - std::ssize(sentence), places.end(), 0);
    mask.add_sentence(std::ssize(sentence));
  }
  auto hidden = embedding_(ids, std::move(places));
  for (const auto& layer : layers_) hidden = layer(hidden, mask);
  return norm_ ? (*norm_)(hidden) : hidden;
}

TargetDecoder::TargetDecoder(Weights& weights, const Spec& spec)
    : embedding_(weights, spec, spec.decoder),
      norm_(take_final_norm(weights, spec.decoder, 3)),
      output_(weights.matrix(
                  {weights.take("decoder.output_projection.weight", {spec.decoder.vocabulary, spec.decoder.width})}),
              {}) {
  for (std::int64_t index = 0; index < spec.decoder.layers; ++index) {
    const Blocks blocks{weights, spec.decoder, index};
    layers_.push_back({fmt::format("decoder layer {}", index), blocks.attention("self_attn", "qkv"),
                       blocks.attention("encoder_attn", "q"),
                       blocks.projections("encoder_attn", "kv", spec.encoder.width),
                       blocks.feed_forward(spec.activation)});
  }
}

void TargetDecoder::start(const at::Tensor& encoded, std::span<const text::Ids> sentences) {
  for (auto& layer : layers_) {
    RECORD_USER_SCOPE(layer.name.c_str());
    layer.past.clear();
    layer.source = layer.project_source(encoded);
  }
  cached_rows_ = 0;
  past_rows_.assign(sentences.size(), {});
  source_rows_.clear();
  for (std::int64_t first = 0; const auto& sentence : sentences) {
    auto& rows = source_rows_.emplace_back(sentence.size());
    std::iota(rows.begin(), rows.end(), first);
    first += std::ssize(sentence);
  }
}

at::Tensor TargetDecoder::step(std::span<const Hypothesis> beams) {
  std::vector<std::int64_t> ids;
  std::vector<Rows> past_rows;
  ids.reserve(beams.size());
  past_rows.reserve(beams.size());
  AttentionMask own, across;
  for (std::int64_t together = 0; const auto& beam : beams) {
    ids.push_back(beam.token);
    past_rows.emplace_back(past_rows_[beam.parent]).push_back(cached_rows_++);
    own.add(1, past_rows.back());
    ++together;
    const bool last = ids.size() == beams.size() || beams[ids.size()].sentence != beam.sentence;
    if (last) across.add(std::exchange(together, 0), source_rows_[beam.sentence]);
  }
  past_rows_ = std::move(past_rows);

  auto hidden = embedding_(ids, std::vector<std::int64_t>(ids.size(), std::ssize(past_rows_.front()) - 1));
  for (auto& layer : layers_) {
    RECORD_USER_SCOPE(layer.name.c_str());
    hidden = layer.own(hidden, own, &layer.past);
    hidden = layer.across.across(hidden, layer.source, across);
    hidden = layer.feed_forward(hidden);
  }
  RECORD_USER_SCOPE("head");
  return to_host(at::log_softmax(output_(norm_ ? (*norm_)(hidden) : hidden), 1, at::kFloat));
}

}  // namespace wisdom::libtorch::fairseq
