#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "layers/head.hpp"
#include "layers/transformer.hpp"
#include "wisdom/engines/tasks/generation_rules.hpp"

namespace wisdom::libtorch {

using engines::ConfigFile;
using engines::read_dimension;
using engines::unsupported;

/// One kind of network, as a config describes it. Its constructor reads that, and refuses each option that it lacks.
class Family {
 public:
  virtual ~Family() = default;

  [[nodiscard]] virtual WeightNames name_weights(const checkpoint::Checkpoint& file) const = 0;
  [[nodiscard]] virtual Transformer transformer(Weights& weights) const = 0;
  /// For the masked or the next token.
  [[nodiscard]] virtual LanguageHead language_head(Weights& weights) const = 0;
  /// For a family whose `tasks` have them.
  [[nodiscard]] virtual Head classifier(Weights& weights, const Dimension& labels) const;
  [[nodiscard]] virtual Head token_classifier(Weights& weights, const Dimension& labels) const;

  [[nodiscard]] bool belongs_to_head(std::string_view name) const;

  /// An encoder's, unless the family says otherwise.
  std::vector<std::string_view> tasks{"embedding", "classification", "token-classification", "fill-mask",
                                      "reverse-dictionary"};
  Dimension vocabulary, width, positions;
  std::int64_t layers = 0;
  std::optional<Dimension> segments;
  std::optional<std::int64_t> padding_id;  ///< Where positions count on from it, and not from zero.
  bool classifies_mean = false;            ///< Otherwise the classifier reads the first token.
  engines::UsualTokens usual_tokens;
  /// How the names of the family's usual heads start. One that the task doesn't use is no loss.
  std::vector<std::string_view> head_prefixes;
};

/// By the config's `model_type`.
[[nodiscard]] std::unique_ptr<Family> read_family(const ConfigFile& config);

[[nodiscard]] Activation read_activation(const ConfigFile& config, std::string_view key, std::string fallback = "gelu");
/// Throws unless the heads divide the width.
[[nodiscard]] std::int64_t width_of_head(const ConfigFile& config, const Dimension& width, std::int64_t heads);
[[nodiscard]] Dimension times(std::int64_t factor, const Dimension& extent);
/// Of each layer, whether `layer_types` gives it a window. Empty without that key.
[[nodiscard]] std::vector<bool> read_sliding_layers(const ConfigFile& config, std::int64_t layers);

}  // namespace wisdom::libtorch
