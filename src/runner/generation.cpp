#include "generation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "wisdom/record/figures.hpp"

namespace wisdom::runner {

void add_generation(const protocol::Samples& samples, std::size_t call, protocol::Samples& of_batch) {
  if (samples.steps.empty()) return;
  const auto& times = samples.generation;
  for (const char* name : {"first_token", "encoder", "decoder"}) {
    if (times.contains(name)) of_batch.generation[name].push_back(times.at(name)[call]);
  }
  if (const int later = of_batch.steps.emplace_back(samples.steps[call]) - 1; later > 0)
    of_batch.generation["later_token"].push_back((times.at("last_token")[call] - times.at("first_token")[call]) /
                                                 later);
}

std::optional<std::string> keep_generation(const protocol::Samples& of_batch, record::Sentence& sentence) {
  for (const auto& [name, times] : of_batch.generation) {
    // Its batch, or the rest of its beam, may have gone on without it.
    if (name == "later_token" && sentence.answer.output_tokens.value_or(2) < 2) continue;
    sentence.generation[name].emplace_back(std::llround(stats::median(record::in_ns(times))));
  }
  if (std::ranges::adjacent_find(of_batch.steps, std::not_equal_to()) == of_batch.steps.end()) return std::nullopt;
  return "An input took more steps in some passes than in others, so output tokens, tokens per second and any scores "
         "rest on one pass's answers. Turn sampling off.";
}

}  // namespace wisdom::runner
