#include "sources.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace wisdom::inputs {
namespace {

/// The file that `--column` is for: the inputs', unless that is plain text and another is a table.
const std::optional<std::string>* owner_of_column(const Settings& settings) {
  const auto* inputs = &input_file(settings);
  if (settings.pairs || (*inputs && extension_of(**inputs) != ".txt")) return inputs;
  std::vector<const std::optional<std::string>*> files;
  if (*inputs) files.push_back(inputs);
  if (settings.candidates && !settings.candidate_column) files.push_back(&settings.candidates);
  if (settings.references && !settings.reference_column) files.push_back(&settings.references);
  const auto table = std::ranges::find_if(files, [](const auto* file) { return is_named_as_table(**file); });
  return table != files.end() ? *table : files.empty() ? nullptr : files.front();
}

/// Two columns of one file must fill the same rows.
void check_same_rows(const fs::path& path, const Entries& inputs, const Entries& others, std::string_view other) {
  for (std::size_t at = 0; at < std::max(inputs.texts.size(), others.texts.size()); ++at) {
    const auto input_line = at < inputs.texts.size() ? inputs.line_of(at) : SIZE_MAX;
    const auto other_line = at < others.texts.size() ? others.line_of(at) : SIZE_MAX;
    if (input_line == other_line) continue;
    throw unusable(path,
                   input_line < other_line
                       ? fmt::format("{} {} has an input, but no {}", inputs.unit, input_line, other)
                       : fmt::format("{} {} has a {}, but no input", inputs.unit, other_line, other),
                   "Fill both cells, or remove the row.");
  }
}

}  // namespace

Sources read_sources(const Settings& settings) {
  std::map<std::string, TextFile> files;
  const auto* const owner = owner_of_column(settings);
  const auto read = [&](const std::string& path, const Column& column) {
    if (!files.contains(path)) files.emplace(path, read_text_file(path, settings.encoding));
    return read_entries(files.at(path), column);
  };
  const auto shared = [&](const std::optional<std::string>& file) {
    return &file == owner ? settings.column : std::nullopt;
  };
  if (settings.column && owner == nullptr) {
    throw Error(Fault::input, "--column has no file to choose from", "Leave it out, or add --sentences FILE.");
  }
  Sources sources;
  const auto& inputs = input_file(settings);
  if (inputs) sources.inputs = read(*inputs, {"column", shared(inputs), 0, settings.pairs ? 2U : 1U});
  if (settings.pairs) {
    sources.seconds = read(*inputs, {"pair-column", settings.pair_column, 1, 2});
    check_same_rows(*inputs, *sources.inputs, *sources.seconds, "second text");
  }
  if (const auto& file = settings.candidates) {
    sources.candidates =
        read(*file, {"candidate-column", settings.candidate_column ? settings.candidate_column : shared(file)});
  }
  if (has_references(settings)) {
    const auto& file = settings.references ? settings.references : inputs;
    sources.references = read(*file, {"reference-column", settings.reference_column ? settings.reference_column
                                                                                    : shared(settings.references)});
    sources.references_beside_inputs = file == inputs;
    if (file == inputs) check_same_rows(*file, *sources.inputs, *sources.references, "reference");
  }
  if (settings.encoding && files.empty()) {
    throw Error(Fault::input, "--encoding has no file to read", "Leave it out, or add --sentences FILE.");
  }
  return sources;
}

}  // namespace wisdom::inputs
