#include <algorithm>

#include <fmt/format.h>

#include "entries.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::inputs {
namespace {

/// A value takes 16 bytes or more once it is parsed.
constexpr std::ptrdiff_t kMostJsonValues = 5'000'000;

struct Fields {
  std::vector<std::string> names;
  std::vector<const Json*> values;

  /// Objects within objects give names such as "translation.en". A list gives "turns.0" only where `wanted` reaches
  /// into it.
  void add(const Json& value, const std::string& name, const std::string& wanted) {
    if (!value.is_object() && !(value.is_array() && wanted.starts_with(lower(name) + '.'))) {
      names.push_back(name);
      values.push_back(&value);
      return;
    }
    for (const auto& [key, inner] : value.items())
      add(inner, name.empty() ? key : fmt::format("{:.200}.{}", name, key), wanted);
  }
};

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

bool is_message(const Json& value) { return value.contains("role") || value.contains("from"); }

/// Of a conversation, what the user says first. Null if there is no such text.
const Json* first_text(const Json& list) {
  for (const auto& turn : list) {
    if (!is_message(turn)) return turn.is_string() ? &turn : nullptr;
    const auto& role = turn.at(turn.contains("role") ? "role" : "from");
    if (role != "user" && role != "human") continue;
    const auto text = turn.find(turn.contains("content") ? "content" : "value");
    if (text == turn.end() || text->is_string()) return text == turn.end() ? nullptr : &*text;
    for (const auto& part : *text) {
      if (part.contains("text") && part.at("text").is_string()) return &part.at("text");
    }
    return nullptr;
  }
  return nullptr;
}

/// Takes one column from each of a file's values.
class JsonColumn {
 public:
  JsonColumn(const TextFile& file, const Column& column, std::string_view unit)
      : file_(file), column_(column), entries_{.unit = unit} {}

  [[nodiscard]] std::string place() const {
    return fmt::format("{} {} of {}", entries_.unit, entries_.lines.size() + 1, shown_name(file_.path));
  }

  void skip() { entries_.add("", entries_.lines.size() + 1); }

  void add(const Json& record) {
    const auto* value = choose(record);
    if (value->is_array() && !value->empty()) {
      if (value->size() > 1)
        second_ = !is_message(value->front()) ? "1" : value->front().contains("role") ? "1.content" : "1.value";
      value = first_text(*value);
      if (value == nullptr) {
        throw unusable(
            place(), fmt::format("{} is a list that begins with no text", in_quotes(key_.value_or(""))),
            fmt::format("Name a text within it, as in --{} {}.0.KEY.", column_.flag, key_.value_or("turns")));
      }
    }
    const auto text = value->is_string() ? value->get<std::string>() : value->empty() ? "" : dump_json(*value);
    if (text.size() > file_.longest_row_bytes)
      throw unusable(place(), "it is over the limit of " + format_bytes(file_.longest_row_bytes), "Use shorter texts.");
    if (trim(text).empty()) entries_.holes.push_back(entries_.lines.size() + 1);
    entries_.add(trim(text), entries_.lines.size() + 1);
  }

  Entries finish() {
    if (!second_.empty()) {
      entries_.warnings.push_back(
          fmt::format("Of each list or conversation in {}, only the first text, or the user's first, was read. Name "
                      "another as in --{} {}.{}.",
                      shown_name(file_.path), column_.flag, key_.value_or("turns"), second_));
    }
    return std::move(entries_);
  }

 private:
  const Json* choose(const Json& record) {
    const bool is_row = record.is_array() && !record.empty() && !is_message(record.front());
    if (!record.is_object() && !is_row && !column_.name && column_.count == 1 && !key_) return &record;
    Fields fields;
    if (is_row) {
      // Its columns count from 1, as a table's do.
      for (const auto& cell : record) fields.add(cell, std::to_string(fields.names.size() + 1), "");
    } else if (!column_.name && column_.count > 1) {
      // Keys have no order that could tell a pair's first text from its second.
      throw unusable(file_.path, "it is JSON", "Name the two texts' keys with --column and --pair-column.");
    } else {
      fields.add(record, "", lower(trim(column_.name.value_or(""))));
    }
    auto wanted = column_;
    if (!wanted.name) wanted.name = key_;
    const auto at = place_among(fields.names, wanted, place());
    key_ = fields.names[at];
    return fields.values[at];
  }

  const TextFile& file_;
  const Column& column_;
  Entries entries_;
  std::optional<std::string> key_;  ///< That of the values so far.
  std::string_view second_;         ///< The path to the second text, once a list had several.
};

}  // namespace

Entries read_json_lines(const TextFile& file, const Column& column) {
  JsonColumn texts(file, column, "line");
  for (std::string_view rest = file.text; !rest.empty();) {
    const auto line = trim(take_line(rest));
    if (line.size() > file.longest_row_bytes)
      throw unusable(texts.place(), "it is over the limit of " + format_bytes(file.longest_row_bytes),
                     "Use shorter texts.");
    if (line.empty() || line.starts_with("//")) {
      texts.skip();
    } else {
      texts.add(parse_typed_json(with_nulls(line), texts.place(), Fault::input));
    }
  }
  return texts.finish();
}

Entries read_json_document(const TextFile& file, const Column& column) {
  const auto too_many = [&](std::size_t limit, std::string_view what) {
    return unusable(file.path, fmt::format("it has over the limit of {} {}", limit, what), "Use a sample of them.");
  };
  if (std::ranges::count(file.text, ',') > kMostJsonValues) throw too_many(kMostJsonValues, "commas");
  const auto whole = parse_typed_json(with_nulls(file.text), shown_name(file.path), Fault::input);
  std::vector<const Json*> lists;
  for (const auto& member : whole) {
    if (whole.is_object() && member.is_array()) lists.push_back(&member);
  }
  if (!whole.is_array() && lists.size() != 1)
    throw unusable(file.path, "it is a JSON object, without just one list in it",
                   "Save the list alone, as `jq .KEY` does.");
  const auto& list = whole.is_array() ? whole : *lists.front();
  if (list.size() > kMostLines) throw too_many(kMostLines, "entries");
  JsonColumn texts(file, column, "entry");
  for (const auto& record : list) texts.add(record);
  return texts.finish();
}

}  // namespace wisdom::inputs
