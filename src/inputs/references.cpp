#include "references.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/inputs/lines.hpp"

namespace wisdom::inputs {
namespace {

Error refusal(const protocol::Settings& settings, std::string_view cause, std::string_view advice) {
  return {Fault::input, fmt::format("cannot use the references in {}", *settings.references), cause, advice};
}

/// Blank lines at the end shift nothing.
std::optional<std::size_t> first_inner_blank(const NumberedLines& file) {
  for (std::size_t at = 0; at < file.numbers.size(); ++at) {
    if (file.numbers[at] != at + 1) return at + 1;
  }
  return std::nullopt;
}

/// Blank lines are dropped from both files, which must not move a reference to another input.
void check_alignment(const protocol::Settings& settings, const NumberedLines& references, std::size_t count) {
  const auto& source = settings.pairs ? settings.pairs : settings.sentences;
  const auto inputs = source ? read_numbered_lines(*source) : NumberedLines();
  const auto blank_input = first_inner_blank(inputs);
  const auto blank_reference = first_inner_blank(references);
  if (references.texts.size() != count) {
    auto cause =
        fmt::format("it has {} for {}", counted(references.texts.size(), "reference"), counted(count, "input"));
    if (!source && settings.text.empty()) cause += ", which are the built-in ones";
    if (blank_reference) cause += fmt::format("; its line {} is blank", *blank_reference);
    if (blank_input) cause += fmt::format("; line {} of {} is blank", *blank_input, *source);
    throw refusal(settings, cause, "Give one line for each input, in the same order. Blank lines don't count.");
  }
  const bool line_by_line = inputs.total == references.total || (blank_input && blank_reference);
  const auto [input, reference] = std::ranges::mismatch(inputs.numbers, references.numbers);
  if (!line_by_line || input == inputs.numbers.end()) return;
  throw refusal(settings,
                fmt::format("line {} is blank in {} alone, so later references would meet the wrong inputs",
                            std::min(*input, *reference), *input > *reference ? *source : *settings.references),
                "Fill that line, or remove it from both files.");
}

void check_candidates(const protocol::Settings& settings, const NumberedLines& references, const Workload& workload) {
  const std::unordered_set<std::string_view> candidates(workload.candidates.begin(), workload.candidates.end());
  for (std::size_t at = 0; at < references.texts.size(); ++at) {
    const auto& text = references.texts[at];
    if (candidates.contains(text)) continue;
    const bool decomposed = is_decomposed(text) != std::ranges::any_of(workload.candidates, is_decomposed);
    throw refusal(
        settings,
        fmt::format("line {}, \"{}\", is not among the {} from {}", references.numbers[at], clip(printable(text), 60),
                    counted(workload.candidates.size(), "candidate"), *settings.candidates),
        decomposed                 ? "One file has decomposed Unicode (NFD); save both composed (NFC)."
        : settings.candidate_count ? "Spell it as that file does, or raise --candidate-count."
                                   : "Spell it as that file does, or add it there.");
  }
}

}  // namespace

void add_references(const protocol::Settings& settings, Workload& workload) {
  auto references = read_numbered_lines(*settings.references);
  check_alignment(settings, references, workload.inputs.size());
  if (settings.candidates) {
    check_candidates(settings, references, workload);
    for (std::size_t at = 0; auto& input : workload.inputs) input.reference = references.texts[at++];
  }
  workload.references = std::move(references.texts);
}

}  // namespace wisdom::inputs
