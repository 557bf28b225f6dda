#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "wisdom/engines/tasks/text_setup.hpp"

namespace wisdom::engines {

/// How a greedy answer begins and ends, from the settings and `generation_config.json`, or else `config.json`.
struct GenerationRules {
  std::optional<std::int32_t> start;  ///< Stands for an empty prompt.
  std::vector<std::int32_t> ends;
  int least_tokens = 0, most_tokens = 0;
  float repetition_penalty = 1;
  int no_repeat_ngram_size = 0;
};

/// The defaults of a family's `config.json`. A `generation_config.json` has none.
struct UsualTokens {
  std::int32_t start = -1, end = -1;
};

/// Options of sampling have no say, as on the transformers back end. Any other that would change the tokens, and that
/// the rules lack, is refused by name.
[[nodiscard]] GenerationRules read_generation_rules(const TextSetup& setup, UsualTokens usual);

}  // namespace wisdom::engines
