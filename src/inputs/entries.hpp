#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text_file.hpp"
#include "wisdom/protocol/messages.hpp"

namespace wisdom::inputs {

/// Which column of a file is wanted.
struct Column {
  std::string_view flag;            ///< The one that names it, for messages.
  std::optional<std::string> name;  ///< Or its number from 1.
  /// Without a name, it is the one at `place` of exactly `count` columns.
  std::size_t place = 0;
  std::size_t count = 1;
};

using Conversation = std::vector<protocol::Message>;

/// The texts of one column, and where they stand. A row is a line, or in a table a record below the header.
struct Entries {
  std::vector<std::string> texts;
  std::vector<std::size_t> rows;   ///< Of each text, from 0.
  std::vector<std::size_t> lines;  ///< Of each row, blank ones included, from 1.
  std::vector<std::size_t> holes;  ///< The lines of the rows that have something, but not in this column.
  std::vector<std::string> warnings;
  std::vector<Conversation> conversations;  ///< One for each text, if the column holds those.
  std::string_view unit = "line";           ///< What `lines` count: in a JSON list, its entries.

  /// An empty `text` is a blank row.
  void add(std::string_view text, std::size_t line);
  [[nodiscard]] std::size_t line_of(std::size_t text) const { return lines[rows[text]]; }
};

/// Whether its name ends as that of CSV, TSV or JSON Lines does.
[[nodiscard]] bool is_named_as_table(const fs::path& path);

/// From plain text, CSV, TSV or JSON Lines. There is at least one. Throws `Fault::input`.
[[nodiscard]] Entries read_entries(const TextFile& file, const Column& column);

/// The formats behind `read_entries`.
[[nodiscard]] Entries read_table(const TextFile& file, const Column& column, std::string_view separators);
[[nodiscard]] Entries read_json_lines(const TextFile& file, const Column& column);
/// A list, or an object with one list in it.
[[nodiscard]] Entries read_json_document(const TextFile& file, const Column& column);

/// Where `column` is among `names`, in any letter case. Throws `Fault::input` unless it is there once.
[[nodiscard]] std::size_t place_among(const std::vector<std::string>& names, const Column& column,
                                      const fs::path& path);

}  // namespace wisdom::inputs
