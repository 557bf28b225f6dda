#include <algorithm>

#include <fmt/format.h>

#include "conversation.hpp"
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
    const auto text = text_of(*choose(record));
    if (text.size() > file_.longest_row_bytes)
      throw unusable(place(), "it is over the limit of " + format_bytes(file_.longest_row_bytes), "Use shorter texts.");
    if (trim(text).empty()) entries_.holes.push_back(entries_.lines.size() + 1);
    entries_.add(trim(text), entries_.lines.size() + 1);
  }

  Entries finish() {
    if (has_longer_list_) {
      entries_.warnings.push_back(
          fmt::format("Of each list in {}, only the first text was read. Name another as in --{} {}.1.",
                      shown_name(file_.path), column_.flag, key_.value_or("turns")));
    }
    if (!entries_.conversations.empty() && entries_.conversations.size() != entries_.texts.size())
      throw unusable(file_.path, "it mixes conversations with plain texts", "Give each kind a file of its own.");
    return std::move(entries_);
  }

 private:
  std::string text_of(const Json& value) {
    if (is_conversation(value))
      return first_user_text(entries_.conversations.emplace_back(read_conversation(value, place())));
    if (!value.is_array() || value.empty())
      return value.is_string() ? value.get<std::string>() : value.empty() ? "" : dump_json(value);
    has_longer_list_ |= value.size() > 1;
    if (value.front().is_string()) return value.front().get<std::string>();
    throw unusable(place(), fmt::format("{} is a list that begins with no text", in_quotes(key_.value_or(""))),
                   fmt::format("Name a text within it, as in --{} {}.0.KEY.", column_.flag, key_.value_or("turns")));
  }

  const Json* choose(const Json& record) {
    const bool is_row = record.is_array() && !record.empty() && !is_conversation(record);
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
    for (const char* usual : {"messages", "conversations"}) {
      if (!wanted.name && record.contains(usual) && is_conversation(record.at(usual))) wanted.name = usual;
    }
    const auto at = place_among(fields.names, wanted, place());
    key_ = fields.names[at];
    return fields.values[at];
  }

  const TextFile& file_;
  const Column& column_;
  Entries entries_;
  std::optional<std::string> key_;  ///< That of the values so far.
  bool has_longer_list_ = false;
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
