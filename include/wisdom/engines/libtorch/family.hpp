#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/engines/tasks/config_file.hpp"

namespace wisdom::libtorch {

using engines::Activation;
using engines::ConfigFile;
using engines::Dimension;
using engines::read_dimension;
using engines::unsupported;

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

/// All that sets one post-norm encoder apart from another. A name that starts with '.' is inside the encoder;
/// any other stands beside it.
struct EncoderSpec {
  std::string_view prefix;  ///< Of the encoder in a model with a head: "bert".
  Dimension vocabulary, width, inner_width, positions;
  std::optional<Dimension> segments;
  std::optional<std::int64_t> padding_id;  ///< Where positions count on from it, and not from zero.
  std::optional<DistanceBias> distance_bias;
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  double norm_epsilon = 1e-12;
  Activation activation = Activation::gelu;

  std::string_view layer_prefix;
  LayerNames layer;
  MaskedLmNames masked_lm;
  std::string pooler;  ///< Between the first token and the classifier.
  Activation pooler_activation = Activation::tanh;
  std::string classifier = "classifier";
  /// How the names of the family's usual heads start. One that the task doesn't use is no loss.
  std::vector<std::string_view> head_prefixes;
};

/// Picks the family by `model_type`, and refuses options that we don't implement.
[[nodiscard]] EncoderSpec read_encoder_spec(const ConfigFile& config);

[[nodiscard]] Activation read_activation(const ConfigFile& config, std::string_view key, std::string fallback = "gelu");

/// Refuses what no family of ours implements.
void check_transformer(const ConfigFile& config, const Dimension& width, std::int64_t heads);

[[nodiscard]] EncoderSpec bert_spec(const ConfigFile& config);
[[nodiscard]] EncoderSpec distilbert_spec(const ConfigFile& config);
/// XLM-R's too.
[[nodiscard]] EncoderSpec roberta_spec(const ConfigFile& config);
[[nodiscard]] EncoderSpec mpnet_spec(const ConfigFile& config);

}  // namespace wisdom::libtorch
