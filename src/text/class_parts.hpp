#pragma once

#include <string>

#include "section.hpp"
#include "wisdom/core/json.hpp"

// The parts that the classes of transformers put in place of the declared ones, in the form of `tokenizer.json`.
// `config` is tokenizer_config.json.
namespace wisdom::text {

[[nodiscard]] Json bert_parts(const Section& config, const std::string& unknown);
[[nodiscard]] Json byte_level_parts(const Section& config);
[[nodiscard]] Json llama_parts(const Section& config);
[[nodiscard]] Json qwen2_parts(const Section& config);
[[nodiscard]] Json xlm_roberta_parts(const Section& config, const Section& declared);

}  // namespace wisdom::text
