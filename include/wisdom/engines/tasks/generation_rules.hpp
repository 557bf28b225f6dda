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
};

/// Refuses, by name, every option that would make transformers choose other tokens than the likeliest.
[[nodiscard]] GenerationRules read_generation_rules(const TextSetup& setup);

}  // namespace wisdom::engines
