#include <algorithm>
#include <charconv>
#include <cmath>

#include "tensor_formats.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/inputs/lines.hpp"

namespace wisdom::inputs {
namespace {

using Cells = std::vector<std::string>;

/// Without quotes, and without the empty cells that spreadsheets add at the end.
Cells split(std::string_view line, char separator) {
  Cells cells(1);
  for (bool quoted = false; const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (auto& cell : cells) cell = std::string(trim(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// The last row decides, since a title or a header may hold any of them as text.
char separator_of(const std::vector<std::string>& lines) {
  for (const char separator : {'\t', ';'}) {
    if (lines.back().find(separator) != std::string::npos) return separator;
  }
  return ',';
}

std::optional<double> to_number(std::string cell, bool decimal_comma) {
  if (decimal_comma) std::ranges::replace(cell, ',', '.');
  const auto* const end = cell.data() + cell.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), end, value);
  return error == std::errc() && stop == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

class Table {
 public:
  Table(const fs::path& path, char separator) : path_(path), separator_(separator) {}

  void add(std::string_view line) {
    const auto cells = split(line, separator_);
    if (cells.empty()) return;
    // Titles and the header are the rows above the first number.
    if (values_.empty() &&
        std::ranges::none_of(cells, [](const auto& cell) { return to_number(cell, true).has_value(); })) {
      header_ = cells;
      return;
    }
    if (values_.empty()) begin(cells, line);
    if (cells.size() != columns_) {
      throw bad_row(line, fmt::format("has {}, not {}", counted(cells.size(), "value"), columns_),
                    "Give every row, and the header, the same number of values.");
    }
    for (const auto& cell : cells) values_.push_back(read_cell(cell, line));
  }

  [[nodiscard]] protocol::Tensor tensor() const {
    if (values_.empty()) throw unusable(path_, "it holds no numbers", "Separate them by commas, semicolons or tabs.");
    const auto bytes = std::as_bytes(std::span(values_));
    return {.dtype = protocol::Dtype::float64,
            .shape = {static_cast<std::int64_t>(values_.size() / columns_), static_cast<std::int64_t>(columns_)},
            .bytes = {bytes.begin(), bytes.end()}};
  }

 private:
  void begin(const Cells& cells, std::string_view line) {
    columns_ = header_.empty() || header_.front().starts_with("sep=") ? cells.size() : header_.size();
    if (!header_.empty() && header_.front().empty()) {
      throw bad_row(line, "starts in a column without a name, which looks like an index",
                    "Name that column, or save the table without it.");
    }
  }

  double read_cell(const std::string& cell, std::string_view line) {
    const auto value = to_number(cell, separator_ != ',');
    if (!value) {
      throw bad_row(line, fmt::format("has \"{}\", which is not a number", clip(printable(cell), 30)),
                    "Below the header, write plain numbers only, as in -1234.5.");
    }
    points_ |= cell.find('.') != std::string::npos;
    commas_ |= cell.find(',') != std::string::npos;
    if (points_ && commas_) {
      throw bad_row(line, "leaves it open whether the point or the comma is the decimal mark",
                    "Use one of them, and no separator for thousands.");
    }
    return *value;
  }

  [[nodiscard]] Error bad_row(std::string_view line, std::string_view cause, std::string_view advice) const {
    const auto row = values_.size() / std::max<std::size_t>(columns_, 1) + 1;
    return unusable(path_, fmt::format("row {} of its numbers, \"{}\", {}", row, clip(printable(line), 40), cause),
                    advice);
  }

  const fs::path& path_;
  char separator_;
  Cells header_;
  std::size_t columns_ = 0;
  std::vector<double> values_;
  bool points_ = false;
  bool commas_ = false;
};

}  // namespace

protocol::Tensor read_csv(const fs::path& path) {
  const auto lines = read_lines(path);
  Table table(path, separator_of(lines));
  for (const auto& line : lines) table.add(line);
  return table.tensor();
}

}  // namespace wisdom::inputs
