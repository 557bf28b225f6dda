#pragma once

#include "models/family.hpp"

namespace wisdom::libtorch {

/// The names of a layer's weights, after the layer's own prefix and without ".weight" or ".bias".
struct LayerNames {
  std::string query, key, value, attention_out, attention_norm, expand, contract, out_norm;
};

struct MaskedLmNames {
  std::string transform, norm, decoder;
  std::string bias;                      ///< Whole; the name that the decoder's bias may have instead.
  std::optional<Activation> activation;  ///< Where it isn't the encoder's.
};

/// A learned addition to attention's scores, which all layers share.
struct DistanceBias {
  std::string name;
  Dimension buckets;
  std::int64_t (*bucket_of)(std::int64_t distance) = nullptr;  ///< For a key's place less its query's.
};

/// The keys of a config, and the default that DistilBERT changes.
struct BertKeys {
  std::string_view width = "hidden_size", inner_width = "intermediate_size", layers = "num_hidden_layers",
                   heads = "num_attention_heads", activation = "hidden_act";
  std::int64_t usual_layers = 12;
};

/// The post-norm encoder with learned positions. Its kin change its members. A weight's name that starts with '.' is
/// inside the encoder; any other stands beside it.
class Bert final : public Family {
 public:
  explicit Bert(const ConfigFile& config, const BertKeys& keys = {});

  [[nodiscard]] WeightNames name_weights(const checkpoint::Checkpoint& file) const override;
  [[nodiscard]] Transformer transformer(Weights& weights) const override;
  [[nodiscard]] LanguageHead language_head(Weights& weights) const override;
  [[nodiscard]] Head classifier(Weights& weights, const Dimension& labels) const override;
  [[nodiscard]] Head token_classifier(Weights& weights, const Dimension& labels) const override;

  Dimension inner_width;
  std::int64_t heads, head_width = 0;
  double norm_epsilon;
  Activation activation;
  bool tied;
  std::optional<DistanceBias> distance_bias;

  std::string_view prefix = "bert";  ///< Of the encoder in a model with a head.
  std::string_view layer_prefix = ".encoder.layer";
  LayerNames layer{.query = "attention.self.query",
                   .key = "attention.self.key",
                   .value = "attention.self.value",
                   .attention_out = "attention.output.dense",
                   .attention_norm = "attention.output.LayerNorm",
                   .expand = "intermediate.dense",
                   .contract = "output.dense",
                   .out_norm = "output.LayerNorm"};
  MaskedLmNames masked_lm{.transform = "cls.predictions.transform.dense",
                          .norm = "cls.predictions.transform.LayerNorm",
                          .decoder = "cls.predictions.decoder",
                          .bias = "cls.predictions.bias"};
  std::string pooler = ".pooler.dense";  ///< Between the first token and the classifier.
  Activation pooler_activation = Activation::tanh;
  std::string last_layer = "classifier";

 private:
  [[nodiscard]] at::Tensor take_distance_bias(Weights& weights) const;
  [[nodiscard]] Layer take_layer(Weights& weights, std::int64_t index, const Attention& attention) const;
};

/// XLM-R's too, and what MPNet starts from.
[[nodiscard]] std::unique_ptr<Bert> read_roberta(const ConfigFile& config);

}  // namespace wisdom::libtorch
