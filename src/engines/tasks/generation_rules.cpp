#include "wisdom/engines/tasks/generation_rules.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"

namespace wisdom::engines {
namespace {

constexpr int kUsualNewTokens = 32;

void require_greedy(const ConfigFile& config) {
  for (const auto* key : {"encoder_repetition_penalty", "guidance_scale"}) config.allow(key, {1});
  for (const auto* key :
       {"encoder_no_repeat_ngram_size", "min_length", "penalty_alpha", "prompt_lookup_num_tokens", "max_time"})
    config.allow(key, {0});
  for (const auto* key : {"token_healing", "remove_invalid_values", "use_mtp"}) config.allow(key, {false});
  config.allow("cache_implementation", {"dynamic", "static", "hybrid", "sliding_window"});
  for (const auto* key :
       {"bad_words_ids", "sequence_bias", "suppress_tokens", "begin_suppress_tokens", "forced_bos_token_id",
        "forced_eos_token_id", "exponential_decay_length_penalty", "stop_strings", "watermarking_config",
        "force_words_ids", "constraints", "dola_layers", "assistant_early_exit"}) {
    config.allow(key, {Json::array()});
  }
}

}  // namespace

GenerationRules read_generation_rules(const TextSetup& setup, UsualTokens usual) {
  const auto& settings = setup.request.settings;
  const auto path = setup.config.path().parent_path() / "generation_config.json";
  const auto config = fs::exists(path) ? ConfigFile(path) : setup.config;
  require_greedy(config);
  if (const auto beam = settings.beam.value_or(config.get("num_beams", 1)); beam != 1) {
    throw unsupported(config.path(), fmt::format("a beam of {} is not implemented for this family; --beam 1 is", beam));
  }
  GenerationRules rules{.least_tokens = settings.min_new_tokens.value_or(config.get("min_new_tokens", 0))};
  rules.most_tokens = settings.max_new_tokens.value_or(std::max(kUsualNewTokens, rules.least_tokens));
  rules.repetition_penalty = config.get("repetition_penalty", 1.F);
  if (rules.repetition_penalty <= 0) throw config.damaged("repetition_penalty", "it is not above zero");
  rules.no_repeat_ngram_size = config.get("no_repeat_ngram_size", 0);
  const auto token = [&](const char* key, std::int32_t otherwise) {
    return config.get(key, fs::exists(path) || config.contains(key) ? -1 : otherwise);
  };
  if (const auto start = token("bos_token_id", usual.start); start >= 0) rules.start = start;
  const bool several = config.get("eos_token_id", Json()).is_array();
  rules.ends = several ? config.get("eos_token_id", text::Ids()) : text::Ids{token("eos_token_id", usual.end)};
  return rules;
}

}  // namespace wisdom::engines
