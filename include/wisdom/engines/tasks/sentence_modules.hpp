#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "wisdom/engines/tasks/config_file.hpp"
#include "wisdom/engines/tasks/pooling.hpp"
#include "wisdom/engines/tasks/ranking.hpp"

namespace wisdom::engines {

struct DenseModule {
  fs::path weights;
  Dimension inputs, outputs;
  bool bias = true;
  Activation activation = Activation::tanh;
};

struct NormalizeModule {};

/// What sentence-transformers does around the encoder. The defaults are what it does for a model not its own.
struct SentenceModules {
  bool declared = false;  ///< Whether the model's files set the pooling.
  std::optional<std::int64_t> max_length;
  bool lower_case = false;
  std::string prompt;
  bool pool_prompt = true;
  std::vector<Pooling> pooling{Pooling::mean};  ///< Their results are concatenated.
  std::vector<std::variant<DenseModule, NormalizeModule>> after_pooling;
  std::optional<std::int64_t> kept_dimensions;
  bool cross_encoder = false;
  std::optional<Scoring> activation;     ///< A cross-encoder's, where its files name one.
  std::vector<std::string> corrections;  ///< See `protocol::ModelInfo`.
};

inline constexpr std::string_view kCrossEncoder = "CrossEncoder";

/// The class of sentence-transformers that saved the folder, if one did.
[[nodiscard]] std::optional<std::string> sentence_model_kind(const fs::path& folder);

[[nodiscard]] SentenceModules read_sentence_modules(const fs::path& folder, const ConfigFile& config);

/// Of a classifier. It has none, unless `CrossEncoder` saved it.
[[nodiscard]] SentenceModules read_cross_encoder(const fs::path& folder, const ConfigFile& config);

}  // namespace wisdom::engines
