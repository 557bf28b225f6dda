#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "headers.hpp"
#include "separators.hpp"
#include "tensor_formats.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::inputs {
namespace {

/// As many as 256 MB hold.
constexpr std::size_t kMostValues = 32'000'000;

/// Or its start, where it is long.
TextFile last_row_of_numbers(const TextFile& file) {
  const std::string_view text = file.text;
  auto rest = text.substr(text.rfind('\n', text.find_last_of("0123456789")) + 1, kSampleBytes);
  return {file.path, std::string(take_line(rest)) + '\n'};
}

/// One row of numbers decides, since titles and a header may hold any separator as text, and outnumber the rest.
char separator_of(const TextFile& file) {
  if (const auto declared = declared_separator(file)) return *declared;
  const auto samples = sniff_separators(last_row_of_numbers(file), "\t;,");
  return samples.front().width > 1 ? samples.front().separator : ',';
}

std::optional<double> to_number(std::string cell, bool decimal_comma) {
  if (decimal_comma) std::ranges::replace(cell, ',', '.');
  const auto* const end = cell.data() + cell.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), end, value);
  return error == std::errc() && stop == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// A missing or infinite value is no name, and must be refused like any other that isn't a number.
bool is_value(const std::string& cell) {
  constexpr auto kNotFinite = std::to_array<std::string_view>({"nan", "na", "n/a", "#n/a", "null", "inf", "-inf"});
  return to_number(cell, true) || std::ranges::count(kNotFinite, lower(cell)) > 0;
}

class Table {
 public:
  Table(const fs::path& path, char separator) : path_(path), separator_(separator) {}

  void add(const Row& row) {
    const auto& cells = row.cells;
    const auto line = row.line;
    if (cells.empty()) return;
    // Titles and the header are the rows above the first number.
    if (values_.empty() && std::ranges::none_of(cells, is_value)) {
      header_ = row;
      return;
    }
    if (values_.empty()) begin(row);
    // A single row of 0, 1, 2 is values.
    if (values_.size() == columns_ && header_.cells.empty()) refuse_numbered_header(first_, path_);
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
  void begin(const Row& row) {
    first_ = row;
    const auto& names = header_.cells;
    if (names.empty() && row.cells.front().empty()) refuse_numbered_header(row, path_);
    // A lone word is a title, unless it could head a column of decimal commas.
    const bool titled =
        names.size() == 1 && (separator_ != ',' || header_.width > 1 || names[0].starts_with('#') ||
                              row.cells.size() != 2 || (row.cells[0] + row.cells[1]).find('.') != std::string::npos);
    columns_ = names.empty() || titled ? row.cells.size() : names.size();
    if (!names.empty() && names.front().empty()) {
      throw bad_row(row.line, "starts in a column without a name, which looks like an index",
                    "Name that column, or save the table without it.");
    }
  }

  double read_cell(const std::string& cell, std::size_t line) {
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

  [[nodiscard]] Error bad_row(std::size_t line, std::string_view cause, std::string_view advice) const {
    return unusable(path_, fmt::format("line {} {}", line, cause), advice);
  }

  const fs::path& path_;
  char separator_;
  Row header_, first_;
  std::size_t columns_ = 0;
  std::vector<double> values_;
  bool points_ = false;
  bool commas_ = false;
};

}  // namespace

protocol::Tensor read_csv(const TextFile& file) {
  const char separator = separator_of(file);
  if (std::cmp_greater(std::ranges::count(file.text, separator) + std::ranges::count(file.text, '\n'), kMostValues)) {
    throw unusable(file.path, fmt::format("it has over the limit of {} values", kMostValues), "Use a smaller table.");
  }
  Table table(file.path, separator);
  for (Rows rows(file, separator); const auto row = rows.next();) table.add(*row);
  return table.tensor();
}

}  // namespace wisdom::inputs
