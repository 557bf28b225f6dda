#include "rows.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::inputs {

std::size_t Row::filled() const { return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, "")); }

std::optional<char> declared_separator(const TextFile& file) {
  const auto& text = file.text;
  return text.starts_with("sep=") && text.find('\n') == 5 ? std::optional(text[4]) : std::nullopt;
}

Rows::Rows(const TextFile& file, char separator) : file_(&file), rest_(file.text), separator_(separator) {
  if (!declared_separator(file)) return;
  take_line(rest_);
  ++line_;
}

std::optional<Row> Rows::next() {
  if (rest_.empty()) return std::nullopt;
  Row row{.line = line_};
  const auto before = rest_.size();
  for (char end = 0; end != '\n'; rest_.remove_prefix(1)) {
    auto quoted = take_quoted(row, '"');
    if (!quoted) quoted = take_quoted(row, '\\');
    const std::string_view plain(rest_.begin(), std::ranges::find_if(rest_, [&](char letter) {
                                   return letter == separator_ || letter == '\n';
                                 }));
    rest_.remove_prefix(plain.size());
    if (before - rest_.size() > file_->longest_row_bytes) {
      throw unusable(
          file_->path,
          fmt::format("the row at line {} is over the limit of {}", row.line, format_bytes(file_->longest_row_bytes)),
          "Check its quotation marks.");
    }
    if (const auto cell = trim(quoted ? std::string_view(*quoted) : plain); !cell.empty()) {
      row.cells.resize(row.width);
      row.cells.emplace_back(cell);
    }
    ++row.width;
    end = rest_.front();
  }
  ++line_;
  return row;
}

std::optional<std::string> Rows::take_quoted(Row& row, char escape) {
  const auto open = rest_.find_first_not_of(' ');
  if (rest_[open] != '"') return std::nullopt;
  std::string cell;
  auto at = open + 1;
  for (; at < rest_.size(); ++at) {
    const bool escaped = rest_[at] == escape && (rest_[at + 1] == '"' || rest_[at + 1] == escape);
    if (rest_[at] == '"' && !escaped) break;
    at += escaped ? 1 : 0;
    cell += rest_[at];
    if (at > file_->longest_row_bytes) {
      row.unclosed = true;
      return std::nullopt;
    }
  }
  const auto breaks = static_cast<std::size_t>(std::ranges::count(cell, '\n'));
  const auto end = rest_.find_first_not_of(' ', at + 1);
  const bool closed = end != std::string_view::npos && (rest_[end] == separator_ || rest_[end] == '\n');
  // Two stray marks in a corpus must not swallow the rows between them.
  const bool stray = separator_ == '\t' && breaks > 0 && cell.find('\t') != std::string::npos;
  if (!closed || stray) {
    row.unclosed |= breaks > 0;
    row.stray |= closed;
    return std::nullopt;
  }
  rest_.remove_prefix(end);
  line_ += breaks;
  return cell;
}

}  // namespace wisdom::inputs
