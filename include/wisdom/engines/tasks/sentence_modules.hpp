#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "wisdom/engines/tasks/config_file.hpp"
#include "wisdom/engines/tasks/pooling.hpp"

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
};

/// Whether the folder holds a sentence-transformers model that makes embeddings, as a cross-encoder does not.
[[nodiscard]] bool declares_embedding(const fs::path& folder);

[[nodiscard]] SentenceModules read_sentence_modules(const fs::path& folder);

}  // namespace wisdom::engines
