#include "entries.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "headers.hpp"
#include "separators.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::inputs {
namespace {

bool is_json_extension(std::string_view extension) {
  return extension == ".jsonl" || extension == ".ndjson" || extension == ".json";
}

bool starts_with_an_object(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  return text.starts_with('{') && as_json(take_line(text));
}

/// One JSON value, as opposed to one on each line. A list that was cut off counts, so that it is refused.
bool is_json_document(const TextFile& file) {
  auto rest = trim(file.text);
  auto first = trim(take_line(rest));
  while (first.starts_with("//") && is_json_extension(extension_of(file.path))) first = trim(take_line(rest));
  if (extension_of(file.path) == ".txt" && !is_json_list(file.text)) return false;
  if (first == "[" || first == "{") return !rest.empty();
  if (!first.starts_with('[') || (!is_json_list(file.text) && !is_json_extension(extension_of(file.path))))
    return false;
  return rest.empty() || !as_json(first);
}

Entries read_lines(const TextFile& file, const Column& column) {
  Entries entries;
  for (std::string_view rest = file.text; !rest.empty();) entries.add(trim(take_line(rest)), entries.lines.size() + 1);
  if (entries.texts.empty()) return entries;
  const auto is_json_string = [](const std::string& text) { return text.starts_with('"') && as_json(text); };
  if (std::ranges::all_of(entries.texts, is_json_string)) {
    entries.warnings.push_back(
        fmt::format("Each line of {} was read with its quotation marks. If they are JSON strings, name the file "
                    ".jsonl, or use `jq -r`.",
                    shown_name(file.path)));
  }
  const TextFile first{file.path, entries.texts.front() + '\n'};
  const auto is_header = [](const Row& row) { return row.cells.size() > 1 && is_usual_header(row); };
  if (std::ranges::any_of(sniff_separators(first, "\t;,"),
                          [&](const Sample& sample) { return std::ranges::any_of(sample.rows, is_header); })) {
    entries.warnings.push_back(
        fmt::format("Each line of {} was read whole, though the first looks like a table's header. If it is, name the "
                    "column with --{}.",
                    shown_name(file.path), column.flag));
  }
  return entries;
}

Entries read_any(const TextFile& file, const Column& column) {
  const auto extension = extension_of(file.path);
  if (extension == ".csv") return read_table(file, column, "\t;,|");
  if (extension == ".tsv" || extension == ".tab") return read_table(file, column, column.name ? "\t;," : "\t");
  if (is_json_document(file)) return read_json_document(file, column);
  if (is_json_extension(extension) || is_json_list(file.text) ||
      ((extension != ".txt" || column.name) && starts_with_an_object(file.text))) {
    return read_json_lines(file, column);
  }
  if (column.name) return read_table(file, column, "\t;,|");
  if (column.count > 1) return read_table(file, column, "\t");
  return read_lines(file, column);
}

}  // namespace

void Entries::add(std::string_view text, std::size_t line) {
  if (!text.empty()) {
    texts.emplace_back(text);
    rows.push_back(lines.size());
  }
  lines.push_back(line);
}

bool is_named_as_table(const fs::path& path) { return is_named_as_csv(path) || is_json_extension(extension_of(path)); }

Entries read_entries(const TextFile& file, const Column& column) {
  auto entries = read_any(file, column);
  if (entries.texts.empty()) {
    throw unusable(
        file.path,
        column.name ? fmt::format("its column {} holds no text", in_quotes(*column.name)) : "it holds no text",
        "Put one entry on each line.");
  }
  if (!entries.holes.empty()) {
    entries.warnings.push_back(fmt::format("Left out {} of {} with an empty cell, the first at {} {}.",
                                           counted(entries.holes.size(), "row"), shown_name(file.path), entries.unit,
                                           entries.holes.front()));
  }
  entries.warnings.insert(entries.warnings.end(), file.warnings.begin(), file.warnings.end());
  return entries;
}

std::size_t place_among(const std::vector<std::string>& names, const Column& column, const fs::path& path) {
  const auto wanted = std::string(trim(column.name.value_or("")));
  const bool exact = std::ranges::count(names, wanted) > 0;
  const auto folded = lower(wanted);
  std::vector<std::size_t> places;
  std::vector<std::string> shown;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (names[at].empty()) continue;
    if (!column.name || (exact ? names[at] == wanted : lower(names[at]) == folded)) places.push_back(at);
    if (shown.size() < 20) shown.push_back(in_quotes(names[at]));
  }
  if (places.size() == (column.name ? 1 : column.count)) return places[column.name ? 0 : column.place];
  const auto found = !column.name     ? counted(places.size(), "column")
                     : places.empty() ? fmt::format("no column {}", in_quotes(wanted))
                                      : fmt::format("{} columns called {}", places.size(), in_quotes(wanted));
  throw unusable(path, fmt::format("it has {} (found: {})", found, fmt::join(shown, ", ")),
                 column.count > 1 ? "Name the two texts' columns with --column and --pair-column."
                                  : fmt::format("Name one with --{}.", column.flag));
}

}  // namespace wisdom::inputs
