#include "references.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::inputs {
namespace {

std::string file_of_references(const Settings& settings) {
  return shown_name(settings.references ? *settings.references : *input_file(settings));
}

Error refusal(const Settings& settings, std::string_view cause, std::string_view advice) {
  return {Fault::input, fmt::format("cannot use the references in {}", file_of_references(settings)), cause, advice};
}

/// Its line. Blank rows at the end shift nothing.
std::optional<std::size_t> first_inner_blank(const Entries& file) {
  for (std::size_t at = 0; at < file.rows.size(); ++at) {
    if (file.rows[at] != at) return file.lines[at];
  }
  return std::nullopt;
}

/// Blank rows are dropped from both files, which must not move a reference to another input.
void check_alignment(const Settings& settings, const Entries& inputs, const Entries& references, std::size_t count) {
  const auto source = shown_name(input_file(settings).value_or(""));
  const auto blank_input = first_inner_blank(inputs);
  const auto blank_reference = first_inner_blank(references);
  if (references.texts.size() != count) {
    auto cause =
        fmt::format("it has {} for {}", counted(references.texts.size(), "reference"), counted(count, "input"));
    if (source.empty() && settings.text.empty() && settings.files.empty()) cause += ", which are the built-in ones";
    if (blank_reference) cause += fmt::format("; its line {} is blank", *blank_reference);
    if (blank_input) cause += fmt::format("; line {} of {} is blank", *blank_input, source);
    throw refusal(settings, cause,
                  "Give one for each input, in the same order. Blank lines don't count. Name a header with "
                  "--reference-column.");
  }
  const bool row_by_row = inputs.lines.size() == references.lines.size() || (blank_input && blank_reference) ||
                          !inputs.holes.empty() || !references.holes.empty();
  const auto [input, reference] = std::ranges::mismatch(inputs.rows, references.rows);
  if (!row_by_row || input == inputs.rows.end()) return;
  const bool in_inputs = *input > *reference;
  throw refusal(settings,
                fmt::format("line {} is blank in {} alone, so later references would meet the wrong inputs",
                            in_inputs ? inputs.lines[*reference] : references.lines[*input],
                            in_inputs ? source : file_of_references(settings)),
                "Fill that line, or remove it from both files.");
}

void check_candidates(const Settings& settings, const Entries& references, const Workload& workload) {
  const std::unordered_set<std::string_view> candidates(workload.candidates.begin(), workload.candidates.end());
  for (std::size_t at = 0; at < references.texts.size(); ++at) {
    const auto& text = references.texts[at];
    if (candidates.contains(text)) continue;
    const bool decomposed = is_decomposed(text) != std::ranges::any_of(workload.candidates, is_decomposed);
    throw refusal(
        settings,
        fmt::format("line {}, \"{}\", is not among the {} from {}", references.line_of(at), clip(printable(text), 60),
                    counted(workload.candidates.size(), "candidate"), *settings.candidates),
        decomposed                 ? "One file has decomposed Unicode (NFD); save both composed (NFC)."
        : settings.candidate_count ? "Spell it as that file does, or raise --candidate-count."
                                   : "Spell it as that file does, or add it there.");
  }
}

}  // namespace

void add_references(const Settings& settings, const Sources& sources, Workload& workload) {
  const auto& references = *sources.references;
  if (!sources.references_beside_inputs) {
    check_alignment(settings, sources.inputs.value_or(Entries()), references, workload.inputs.size());
  }
  if (settings.candidates) {
    check_candidates(settings, references, workload);
    for (std::size_t at = 0; auto& input : workload.inputs) input.reference = references.texts[at++];
  }
  workload.references = references.texts;
}

}  // namespace wisdom::inputs
