#include "wisdom/engines/tasks/generation_rules.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"

namespace wisdom::engines {
namespace {

constexpr int kUsualNewTokens = 32;
/// The default of a config.json. A generation_config.json has none.
constexpr int kGpt2End = 50256;

void require_greedy(const ConfigFile& config) {
  for (const auto* key : {"repetition_penalty", "guidance_scale"}) config.allow(key, {1});
  for (const auto* key : {"no_repeat_ngram_size", "min_length", "penalty_alpha"}) config.allow(key, {0});
  for (const auto* key :
       {"bad_words_ids", "sequence_bias", "suppress_tokens", "begin_suppress_tokens", "forced_bos_token_id",
        "forced_eos_token_id", "exponential_decay_length_penalty", "stop_strings", "watermarking_config"}) {
    config.allow(key, {Json::array()});
  }
}

}  // namespace

GenerationRules read_generation_rules(const TextSetup& setup) {
  const auto& settings = setup.request.settings;
  const auto path = setup.config.path().parent_path() / "generation_config.json";
  const auto config = fs::exists(path) ? ConfigFile(path) : setup.config;
  require_greedy(config);
  if (const auto beam = settings.beam.value_or(config.get("num_beams", 1)); beam != 1) {
    throw unsupported(config.path(), fmt::format("a beam of {} is not implemented for this family; --beam 1 is", beam));
  }
  GenerationRules rules{.least_tokens = settings.min_new_tokens.value_or(config.get("min_new_tokens", 0))};
  rules.most_tokens = settings.max_new_tokens.value_or(std::max(kUsualNewTokens, rules.least_tokens));
  const auto usual_end = fs::exists(path) ? -1 : kGpt2End;
  if (const auto start = config.get("bos_token_id", usual_end); start >= 0) rules.start = start;
  const bool several = config.get("eos_token_id", Json()).is_array();
  rules.ends = several ? config.get("eos_token_id", text::Ids()) : text::Ids{config.get("eos_token_id", usual_end)};
  return rules;
}

}  // namespace wisdom::engines
