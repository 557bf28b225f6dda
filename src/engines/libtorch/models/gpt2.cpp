#include <fmt/format.h>

#include "models/families.hpp"
#include "models/weight_names.hpp"

namespace wisdom::libtorch {
namespace {

/// The pre-norm decoder with learned positions.
class Gpt2 final : public Family {
 public:
  explicit Gpt2(const ConfigFile& config)
      : heads_(config.size("n_head").value_or(12)),
        epsilon_(config.get("layer_norm_epsilon", 1e-5)),
        activation_(read_activation(config, "activation_function", "gelu_new")),
        scaled_by_width_(config.get("scale_attn_weights", true)),
        scaled_by_layer_(config.get("scale_attn_by_inverse_layer_idx", false)),
        tied_(config.get("tie_word_embeddings", true)) {
    config.allow("is_causal", {true});
    tasks = {"text-generation"};
    vocabulary = read_dimension(config, "vocab_size", 50257);
    width = read_dimension(config, "n_embd", 768);
    positions = read_dimension(config, "n_positions", 1024);
    layers = config.size("n_layer").value_or(12);
    usual_tokens = {.start = 50256, .end = 50256};
    inner_width_ = config.size("n_inner") ? read_dimension(config, "n_inner", 0) : times(4, width);
    head_width_ = width_of_head(config, width, heads_);
  }

  [[nodiscard]] WeightNames name_weights(const checkpoint::Checkpoint& file) const override {
    return name_by_anchor(file, ".wte.weight", "transformer", [](std::string_view name) {
      // The causal mask, which older versions saved.
      return name.ends_with(".attn.bias") || name.ends_with(".attn.masked_bias") ? Role::implied : Role::weight;
    });
  }

  [[nodiscard]] Transformer transformer(Weights& weights) const override {
    Transformer stack{.words = {weights, ".wte", vocabulary, width},
                      .positions = EmbeddingTable(weights, ".wpe", positions, width),
                      .last_norm = Norm(weights, ".ln_f", width, epsilon_)};
    for (std::int64_t index = 0; index < layers; ++index) stack.layers.push_back(take_layer(weights, index));
    return stack;
  }

  [[nodiscard]] LanguageHead language_head(Weights& weights) const override {
    const auto* name = weights.contains(".lm_head.weight") ? ".lm_head.weight" : "lm_head.weight";
    return {{}, weights.take_tied(name, ".wte.weight", tied_, {vocabulary, width})};
  }

 private:
  Layer take_layer(Weights& weights, std::int64_t index) const {
    const auto in = [&](std::string_view name) { return fmt::format(".h.{}.{}", index, name); };
    const auto linear = [&](std::string_view name, const Dimension& inputs, const Dimension& outputs,
                            Activation activation = Activation::none) {
      return Linear(weights, in(name), inputs, outputs, {.activation = activation, .layout = Layout::inputs_first});
    };
    Attention attention(weights.compute(), heads_, head_width_);
    attention.window = kCausal;
    if (!scaled_by_width_) attention.scale = 1;
    if (scaled_by_layer_) attention.scale /= static_cast<double>(index + 1);
    return {fmt::format("layer {}", index),
            {.project = linear("attn.c_attn", width, times(3, width)),
             .attention = attention,
             .out = linear("attn.c_proj", width, width),
             .norm = Norm(weights, in("ln_1"), width, epsilon_),
             .norm_placement = NormPlacement::before},
            {.expand = linear("mlp.c_fc", width, inner_width_, activation_),
             .contract = linear("mlp.c_proj", inner_width_, width),
             .norm = Norm(weights, in("ln_2"), width, epsilon_),
             .norm_placement = NormPlacement::before}};
  }

  Dimension inner_width_;
  std::int64_t heads_, head_width_ = 0;
  double epsilon_;
  Activation activation_;
  bool scaled_by_width_, scaled_by_layer_, tied_;
};

}  // namespace

std::unique_ptr<Family> make_gpt2(const ConfigFile& config) { return std::make_unique<Gpt2>(config); }

}  // namespace wisdom::libtorch
