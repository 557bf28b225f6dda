#include <fmt/format.h>

#include "models/families.hpp"
#include "models/weight_names.hpp"

namespace wisdom::libtorch {
namespace {

/// The pre-norm encoder with rotary positions and a gated feed-forward. Most of its layers see only nearby tokens.
class ModernBert final : public Family {
 public:
  explicit ModernBert(const ConfigFile& config)
      : inner_width_(read_dimension(config, "intermediate_size", 1152)),
        heads_(config.size("num_attention_heads").value_or(12)),
        reach_(config.size("local_attention").value_or(128) / 2),
        global_every_(config.size("global_attn_every_n_layers").value_or(3)),
        epsilon_(config.get("norm_eps", 1e-5)),
        norm_kind_(config.get("norm_bias", false) ? NormKind::layer : NormKind::layer_without_bias),
        activation_(read_activation(config, "hidden_activation")),
        head_options_{read_activation(config, "classifier_activation"), config.get("classifier_bias", false)},
        attention_bias_(config.get("attention_bias", false)),
        feed_forward_bias_(config.get("mlp_bias", false)),
        decoder_bias_(config.get("decoder_bias", true)),
        tied_(config.get("tie_word_embeddings", true)) {
    config.allow("is_causal", {false});
    for (const auto* key : {"rope_scaling", "sliding_window", "head_dim"}) config.allow(key, {});
    vocabulary = read_dimension(config, "vocab_size", 50368);
    width = read_dimension(config, "hidden_size", 768);
    positions = read_dimension(config, "max_position_embeddings", 8192);
    layers = config.size("num_hidden_layers").value_or(22);
    classifies_mean = config.choose<bool>("classifier_pooling", {{"cls", false}, {"mean", true}}, "cls");
    head_prefixes = {"head.", "decoder.", "classifier."};
    head_width_ = width_of_head(config, width, heads_);
    sliding_ = read_sliding_layers(config, layers);
    const auto rotary = [&](const char* layer_type, const char* older_key, double usual_base) {
      return std::make_shared<Rotary>(config.section("rope_parameters").section(layer_type),
                                      config.get(older_key, usual_base), head_width_);
    };
    global_rotary_ = rotary("full_attention", "global_rope_theta", 160'000);
    local_rotary_ = rotary("sliding_attention", "local_rope_theta", 10'000);
  }

  [[nodiscard]] WeightNames name_weights(const checkpoint::Checkpoint& file) const override {
    return name_by_anchor(file, ".embeddings.tok_embeddings.weight", "model", [&](std::string_view name) {
      const bool known = name.starts_with(".embeddings.") || name.starts_with(".layers.") ||
                         name.starts_with(".final_norm.") || belongs_to_head(name);
      return known ? Role::weight : Role::stranger;
    });
  }

  [[nodiscard]] Transformer transformer(Weights& weights) const override {
    Transformer stack{.words = {weights, ".embeddings.tok_embeddings", vocabulary, width},
                      .first_norm = norm(weights, ".embeddings.norm"),
                      .last_norm = norm(weights, ".final_norm")};
    for (std::int64_t index = 0; index < layers; ++index) stack.layers.push_back(take_layer(weights, index));
    return stack;
  }

  [[nodiscard]] LanguageHead language_head(Weights& weights) const override {
    return {transform(weights),
            weights.take_tied("decoder.weight", ".embeddings.tok_embeddings.weight", tied_, {vocabulary, width}),
            decoder_bias_ ? weights.take("decoder.bias", {vocabulary}) : at::Tensor()};
  }

  [[nodiscard]] Head classifier(Weights& weights, const Dimension& labels) const override {
    auto head = transform(weights);
    head.emplace_back(Linear(weights, "classifier", width, labels));
    return head;
  }

  [[nodiscard]] Head token_classifier(Weights& weights, const Dimension& labels) const override {
    return classifier(weights, labels);
  }

 private:
  Norm norm(Weights& weights, const std::string& name) const { return {weights, name, width, epsilon_, norm_kind_}; }

  Head transform(Weights& weights) const {
    return {Linear(weights, "head.dense", width, width, head_options_), norm(weights, "head.norm")};
  }

  Layer take_layer(Weights& weights, std::int64_t index) const {
    const auto in = [&](std::string_view name) { return fmt::format(".layers.{}.{}", index, name); };
    const bool local = sliding_.empty() ? index % global_every_ != 0 : sliding_[index];
    Attention attention(weights.compute(), heads_, head_width_);
    if (local) attention.window = {.before = reach_, .after = reach_};
    return {fmt::format("layer {}", index),
            {.project = {weights, in("attn.Wqkv"), width, times(3, width), {.bias = attention_bias_}},
             .rotary = local ? local_rotary_ : global_rotary_,
             .attention = attention,
             .out = {weights, in("attn.Wo"), width, width, {.bias = attention_bias_}},
             // The embeddings have just had theirs.
             .norm = index == 0 ? std::nullopt : std::optional(norm(weights, in("attn_norm"))),
             .norm_placement = NormPlacement::before},
            {.expand = {weights, in("mlp.Wi"), width, times(2, inner_width_), {.bias = feed_forward_bias_}},
             .gate = Gate(weights.compute(), activation_),
             .contract = {weights, in("mlp.Wo"), inner_width_, width, {.bias = feed_forward_bias_}},
             .norm = norm(weights, in("mlp_norm")),
             .norm_placement = NormPlacement::before}};
  }

  Dimension inner_width_;
  std::int64_t heads_, head_width_ = 0, reach_, global_every_;
  double epsilon_;
  NormKind norm_kind_;
  Activation activation_;
  LinearOptions head_options_;
  bool attention_bias_, feed_forward_bias_, decoder_bias_, tied_;
  std::vector<bool> sliding_;
  std::shared_ptr<Rotary> global_rotary_, local_rotary_;
};

}  // namespace

std::unique_ptr<Family> make_modernbert(const ConfigFile& config) { return std::make_unique<ModernBert>(config); }

}  // namespace wisdom::libtorch
