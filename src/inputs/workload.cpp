#include "wisdom/inputs/workload.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "references.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/inputs/tensors.hpp"

namespace wisdom::inputs {
namespace {

std::vector<std::string> typed_texts(const Settings& settings) {
  if (!settings.text.empty()) return settings.text;
  return {built_in_sentences().begin(), built_in_sentences().end()};
}

std::vector<protocol::Input> make_inputs(const Settings& settings, Sources& sources) {
  auto texts = sources.inputs ? std::move(sources.inputs->texts) : typed_texts(settings);
  std::vector<protocol::Input> inputs;
  inputs.reserve(texts.size());
  for (auto& text : texts) inputs.push_back({.text = std::move(text), .tokens = settings.length});
  const auto& seconds = sources.seconds ? sources.seconds->texts : settings.text_pair;
  if (seconds.size() > 1 && seconds.size() != inputs.size()) {
    throw Error(Fault::input,
                fmt::format("--text-pair is given {} times, for {}", seconds.size(), counted(inputs.size(), "input")),
                "Give it once for all of them, or once for each.");
  }
  for (std::size_t at = 0; !seconds.empty() && at < inputs.size(); ++at) inputs[at].pair = seconds[at % seconds.size()];
  return inputs;
}

std::optional<std::string> first_repeated(const std::vector<std::string>& lines) {
  std::unordered_set<std::string_view> seen;
  for (const auto& line : lines) {
    if (!seen.insert(line).second) return line;
  }
  return std::nullopt;
}

}  // namespace

Workload read_workload(const Settings& settings) {
  if (takes_tensors(settings)) return {.inputs = {read_tensor_input(settings)}};
  auto sources = read_sources(settings);
  Workload workload{.inputs = make_inputs(settings, sources)};
  for (const auto* entries : {&sources.inputs, &sources.seconds, &sources.candidates, &sources.references}) {
    if (!*entries) continue;
    for (const auto& warning : (*entries)->warnings) {
      if (std::ranges::count(workload.warnings, warning) == 0) workload.warnings.push_back(warning);
    }
  }
  if (sources.candidates) workload.candidates = std::move(sources.candidates->texts);
  if (settings.candidate_count && std::cmp_less(*settings.candidate_count, workload.candidates.size())) {
    workload.candidates.resize(static_cast<std::size_t>(*settings.candidate_count));
  }
  if (const auto repeated = first_repeated(workload.candidates)) {
    workload.warnings.push_back(fmt::format("{} lists \"{}\" more than once, so its copies share its score.",
                                            *settings.candidates, clip(*repeated, 40)));
  }
  if (sources.references) add_references(settings, sources, workload);
  return workload;
}

std::vector<protocol::Batch> make_batches(std::span<const protocol::Input> inputs, std::size_t size) {
  std::vector<protocol::Batch> batches;
  for (std::size_t first = 0; first < inputs.size(); first += size) {
    auto& batch = batches.emplace_back();
    for (std::size_t member = first; member < first + size; ++member) batch.push_back(inputs[member % inputs.size()]);
  }
  return batches;
}

}  // namespace wisdom::inputs
