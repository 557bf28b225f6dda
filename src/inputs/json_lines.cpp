#include <fmt/format.h>

#include "entries.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::inputs {
namespace {

/// Objects within objects give names such as "translation.en".
void flatten(const Json& value, const std::string& name, std::vector<std::string>& names,
             std::vector<const Json*>& values) {
  if (!value.is_object()) {
    names.push_back(name);
    values.push_back(&value);
    return;
  }
  for (const auto& [key, inner] : value.items()) {
    flatten(inner, name.empty() ? key : fmt::format("{:.200}.{}", name, key), names, values);
  }
}

/// Python writes NaN and Infinity, which JSON lacks, for missing values. Outside of strings they become null.
std::string with_nulls(std::string_view line) {
  std::string text;
  for (bool quoted = false; !line.empty();) {
    std::size_t size = 0;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!quoted && line.starts_with(word)) size = word.size();
    }
    const auto letter = line.substr(0, line.front() == '\\' ? 2 : 1);
    quoted = quoted != (letter == "\"");
    text += size > 0 ? "null" : letter;
    line.remove_prefix(size > 0 ? size : letter.size());
  }
  return text;
}

}  // namespace

Entries read_json_lines(const TextFile& file, const Column& column) {
  Entries entries;
  std::optional<std::string> only_key;
  for (std::string_view rest = file.text; !rest.empty();) {
    const auto number = entries.lines.size() + 1;
    const auto line = trim(take_line(rest));
    if (line.empty() || line.starts_with("//")) {
      entries.add("", number);
      continue;
    }
    const auto place = fmt::format("line {} of {}", number, shown_name(file.path));
    if (line.starts_with('[') || line == "{") {
      throw unusable(place, "it is no whole object or text, as a line of JSON Lines is",
                     "Put one on each line, as `jq -c '.[]'` does for a list.");
    }
    const auto record = parse_typed_json(with_nulls(line), place, Fault::input);
    const auto* value = &record;
    if (record.is_object() || column.name || column.count > 1 || only_key) {
      // Keys have no order that could tell a pair's first text from its second.
      if (!column.name && column.count > 1) {
        throw unusable(file.path, "it is JSON Lines", "Name the two texts' keys with --column and --pair-column.");
      }
      std::vector<std::string> names;
      std::vector<const Json*> values;
      flatten(record, "", names, values);
      const auto at = place_among(names, {column.flag, column.name ? column.name : only_key}, place);
      only_key = names[at];
      value = values[at];
    }
    if (value->is_array()) {
      throw unusable(place, fmt::format("{} is a list", in_quotes(only_key.value_or(""))), "Choose a key with a text.");
    }
    const auto text = value->is_string() ? value->get<std::string>() : value->is_null() ? "" : value->dump();
    if (trim(text).empty()) entries.holes.push_back(number);
    entries.add(trim(text), number);
  }
  return entries;
}

}  // namespace wisdom::inputs
