#include <fmt/format.h>

#include "models/families.hpp"
#include "models/weight_names.hpp"

namespace wisdom::libtorch {
namespace {

/// What sets Mistral and Qwen apart from Llama, and their defaults.
struct LlamaVariant {
  std::int64_t vocabulary = 32000, inner_width = 11008, positions = 2048;
  std::optional<std::int64_t> key_heads, head_width;
  engines::UsualTokens tokens{.start = 1, .end = 2};
  bool projection_bias = false, out_bias = false, feed_forward_bias = false;
  bool norms_heads = false;
  std::optional<std::int64_t> window;  ///< A token sees so many, itself included.
  std::int64_t first_window_layer = 0;
  bool reads_layer_types = false;
};

/// The pre-norm decoder with RMSNorm, rotary positions, grouped queries and a gated feed-forward.
class Llama final : public Family {
 public:
  Llama(const ConfigFile& config, const LlamaVariant& variant)
      : variant_(variant),
        inner_width_(read_dimension(config, "intermediate_size", variant.inner_width)),
        heads_(config.size("num_attention_heads").value_or(32)),
        key_heads_(config.contains("num_key_value_heads") ? config.size("num_key_value_heads").value_or(heads_)
                                                          : variant.key_heads.value_or(heads_)),
        epsilon_(config.get("rms_norm_eps", 1e-6)),
        activation_(read_activation(config, "hidden_act", "silu")),
        tied_(config.get("tie_word_embeddings", false)) {
    config.allow("is_causal", {true});
    config.allow("partial_rotary_factor", {1});
    config.allow("original_max_position_embeddings", {});
    if (!variant.reads_layer_types) config.allow("layer_types", {});
    if (heads_ % key_heads_ != 0)
      throw config.damaged("num_key_value_heads", fmt::format("{} do not divide the {} heads", key_heads_, heads_));
    tasks = {"text-generation", "embedding"};
    vocabulary = read_dimension(config, "vocab_size", variant.vocabulary);
    width = read_dimension(config, "hidden_size", 4096);
    positions = read_dimension(config, "max_position_embeddings", variant.positions);
    layers = config.size("num_hidden_layers").value_or(32);
    usual_tokens = variant.tokens;
    head_prefixes = {"lm_head.", "score."};
    head_width_ = read_dimension(config, "head_dim", variant.head_width.value_or(width.size / heads_));
    sliding_ = read_sliding_layers(config, layers);
    const auto* rope = config.get("rope_scaling", Json::object()).empty() ? "rope_parameters" : "rope_scaling";
    rotary_ = std::make_shared<Rotary>(config.section(rope), config.get("rope_theta", 1e4), head_width_.size);
  }

  [[nodiscard]] WeightNames name_weights(const checkpoint::Checkpoint& file) const override {
    return name_by_anchor(file, ".embed_tokens.weight", "model", [&](std::string_view name) {
      if (name.ends_with(".rotary_emb.inv_freq")) return Role::implied;
      const bool known = name.starts_with(".layers.") || name == ".embed_tokens.weight" || name == ".norm.weight";
      return known || belongs_to_head(name) ? Role::weight : Role::stranger;
    });
  }

  [[nodiscard]] Transformer transformer(Weights& weights) const override {
    Transformer stack{.words = {weights, ".embed_tokens", vocabulary, width},
                      .last_norm = norm(weights, ".norm", width)};
    for (std::int64_t index = 0; index < layers; ++index) {
      stack.layers.push_back({fmt::format("layer {}", index), attention(weights, index), feed_forward(weights, index)});
    }
    return stack;
  }

  [[nodiscard]] LanguageHead language_head(Weights& weights) const override {
    return {{}, weights.take_tied("lm_head.weight", ".embed_tokens.weight", tied_, {vocabulary, width})};
  }

 private:
  Norm norm(Weights& weights, const std::string& name, const Dimension& size) const {
    return {weights, name, size, epsilon_, NormKind::root_mean_square};
  }

  AttentionBlock attention(Weights& weights, std::int64_t index) const {
    const auto in = [&](std::string_view name) { return fmt::format(".layers.{}.{}", index, name); };
    const auto queries = times(heads_, head_width_), keys = times(key_heads_, head_width_);
    AttentionBlock block{
        .project = Linear::side_by_side(
            weights,
            {{in("self_attn.q_proj"), queries}, {in("self_attn.k_proj"), keys}, {in("self_attn.v_proj"), keys}}, width,
            variant_.projection_bias),
        .rotary = rotary_,
        .attention = {weights.compute(), heads_, head_width_.size, key_heads_},
        .out = {weights, in("self_attn.o_proj"), queries, width, {.bias = variant_.out_bias}},
        .norm = norm(weights, in("input_layernorm"), width),
        .norm_placement = NormPlacement::before};
    if (variant_.norms_heads) {
      block.query_norm = norm(weights, in("self_attn.q_norm"), head_width_);
      block.key_norm = norm(weights, in("self_attn.k_norm"), head_width_);
    }
    block.attention.window = kCausal;
    if (variant_.window && (sliding_.empty() ? index >= variant_.first_window_layer : sliding_[index]))
      block.attention.window.before = *variant_.window - 1;
    return block;
  }

  FeedForwardBlock feed_forward(Weights& weights, std::int64_t index) const {
    const auto in = [&](std::string_view name) { return fmt::format(".layers.{}.{}", index, name); };
    const bool bias = variant_.feed_forward_bias;
    return {.expand = Linear::side_by_side(
                weights, {{in("mlp.gate_proj"), inner_width_}, {in("mlp.up_proj"), inner_width_}}, width, bias),
            .gate = Gate(weights.compute(), activation_),
            .contract = {weights, in("mlp.down_proj"), inner_width_, width, {.bias = bias}},
            .norm = norm(weights, in("post_attention_layernorm"), width),
            .norm_placement = NormPlacement::before};
  }

  LlamaVariant variant_;
  Dimension inner_width_, head_width_;
  std::int64_t heads_, key_heads_;
  double epsilon_;
  Activation activation_;
  bool tied_;
  std::vector<bool> sliding_;
  std::shared_ptr<Rotary> rotary_;
};

/// Null is no window, and no key is the default.
std::optional<std::int64_t> read_window(const ConfigFile& config) {
  return config.contains("sliding_window") ? config.size("sliding_window") : 4096;
}

LlamaVariant qwen_variant(const ConfigFile& config) {
  return {.vocabulary = 151936,
          .inner_width = 22016,
          .positions = 32768,
          .key_heads = 32,
          .tokens = {},
          .window = config.get("use_sliding_window", false) ? read_window(config) : std::nullopt,
          .first_window_layer = config.get("max_window_layers", 28),
          .reads_layer_types = true};
}

}  // namespace

std::unique_ptr<Family> make_llama(const ConfigFile& config) {
  config.allow("sliding_window", {});  // transformers' cache would obey it, and its mask would not.
  const bool bias = config.get("attention_bias", false);
  return std::make_unique<Llama>(
      config,
      LlamaVariant{.projection_bias = bias, .out_bias = bias, .feed_forward_bias = config.get("mlp_bias", false)});
}

std::unique_ptr<Family> make_mistral(const ConfigFile& config) {
  return std::make_unique<Llama>(
      config, LlamaVariant{.inner_width = 14336, .positions = 131072, .key_heads = 8, .window = read_window(config)});
}

std::unique_ptr<Family> make_qwen2(const ConfigFile& config) {
  auto variant = qwen_variant(config);
  variant.projection_bias = true;
  return std::make_unique<Llama>(config, variant);
}

std::unique_ptr<Family> make_qwen3(const ConfigFile& config) {
  auto variant = qwen_variant(config);
  variant.head_width = 128;
  variant.projection_bias = variant.out_bias = config.get("attention_bias", false);
  variant.norms_heads = true;
  return std::make_unique<Llama>(config, variant);
}

}  // namespace wisdom::libtorch
