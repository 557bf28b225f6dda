#include "wisdom/inputs/workload.hpp"

#include <unordered_set>

#include <fmt/format.h>

#include "references.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/inputs/lines.hpp"
#include "wisdom/inputs/tensors.hpp"

namespace wisdom::inputs {
namespace {

std::vector<std::string> read_texts(const protocol::Settings& settings) {
  if (settings.sentences) return read_lines(*settings.sentences);
  if (!settings.text.empty()) return settings.text;
  return {built_in_sentences().begin(), built_in_sentences().end()};
}

std::vector<protocol::Input> read_inputs(const protocol::Settings& settings) {
  std::vector<protocol::Input> inputs;
  if (settings.pairs) {
    for (auto& [text, pair] : read_pairs(*settings.pairs))
      inputs.push_back({.text = std::move(text), .pair = std::move(pair)});
    return inputs;
  }
  for (auto& text : read_texts(settings)) inputs.push_back({.text = std::move(text), .tokens = settings.length});
  const auto& seconds = settings.text_pair;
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

Workload read_workload(const protocol::Settings& settings) {
  if (takes_tensors(settings)) return {.inputs = {read_item(settings)}};
  Workload workload{.inputs = read_inputs(settings)};
  if (settings.candidates) workload.candidates = read_lines(*settings.candidates);
  if (settings.candidate_count && std::cmp_less(*settings.candidate_count, workload.candidates.size())) {
    workload.candidates.resize(static_cast<std::size_t>(*settings.candidate_count));
  }
  if (const auto repeated = first_repeated(workload.candidates)) {
    workload.warnings.push_back(fmt::format("{} lists \"{}\" more than once, so its copies share its score.",
                                            *settings.candidates, clip(*repeated, 40)));
  }
  if (settings.references) add_references(settings, workload);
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
