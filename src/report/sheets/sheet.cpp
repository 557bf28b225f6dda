#include "sheets/sheet.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "csv_field.hpp"

namespace wisdom::report {
namespace {

/// Excel has 1,048,576, of which headers and notes need a few.
constexpr std::size_t kMostRows = 1'048'000;
constexpr std::size_t kMostColumns = 16'384;
/// Excel holds 32,767 UTF-16 units in a cell, and as many bytes of UTF-8 are never more.
constexpr std::size_t kLongestText = 32'000;

/// Excel reads "_x0041_" as "A", unless its first underscore is itself spelt that way.
void keep_escapes_literal(std::string& text) {
  constexpr std::string_view kUnderscoreTail = "x005F_";
  for (auto at = text.find("_x"); at != std::string::npos; at = text.find("_x", at + 2)) {
    const auto rest = std::string_view(text).substr(at + 2);
    if (rest.find_first_not_of("0123456789abcdefABCDEF") != 4 || rest[4] != '_') continue;
    text.insert(at + 1, kUnderscoreTail);
    at += kUnderscoreTail.size();
  }
}

void fit_text(std::string& text) {
  if (!std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; }))
    text = printable_lines(text);
  keep_escapes_literal(text);
  if (text.size() <= kLongestText) return;
  text.resize(kLongestText);
  text.resize(find_invalid_utf8(text).value_or(kLongestText));
  text += "… (cut to fit a cell; run.json has it all)";
}

/// The upper headers and the header, as one.
std::string whole_header(const Sheet& sheet, std::size_t column) {
  std::string text;
  for (const auto& level : sheet.upper_headers) {
    if (column >= sheet.naming_columns) text.append(level[column]).append(" · ");
  }
  return text + sheet.headers[column];
}

std::string rounded(double value) {
  const double size = std::abs(value);
  return size >= 100 || value == std::floor(value)
             ? fmt::format("{:.0f}", value)
             : fmt::format("{:.{}f}", value, 2 - static_cast<int>(std::floor(std::log10(size))));
}

}  // namespace

std::string_view sign_of(Mark mark) {
  return std::array{"", "★ ", "≈ ", "▼ ", "▲ ", "", "? ", ""}[static_cast<std::size_t>(mark)];
}

std::optional<std::size_t> Sheet::column(std::string_view header) const {
  const auto found = std::ranges::find(headers, header);
  return found == headers.end() ? std::nullopt : std::optional<std::size_t>(found - headers.begin());
}

void Sheet::explain_gaps() {
  for (auto at = headers.size(); !rows.empty() && at-- > 0;) {
    if (!std::ranges::all_of(rows, [&](const auto& row) { return row[at].gap; })) continue;
    const auto offset = static_cast<std::ptrdiff_t>(at);
    headers.erase(headers.begin() + offset);
    for (auto& row : rows) row.erase(row.begin() + offset);
  }
  const auto place = column("reason");
  if (!place) return;
  for (auto& row : rows) {
    std::vector<std::string> reasons;
    if (!row[*place].text.empty()) reasons.push_back(row[*place].text);
    for (const auto& value : row) {
      if (value.gap && !value.text.empty() && std::ranges::count(reasons, value.text) == 0)
        reasons.push_back(value.text);
    }
    row[*place].text = reasons.empty() ? "complete" : fmt::format("{}", fmt::join(reasons, "; "));
  }
}

void Sheet::fit_to_excel() {
  if (rows.size() > kMostRows) {
    notes.push_back(
        fmt::format("Excel holds only the first {} of {} rows; --format csv writes all.", kMostRows, rows.size()));
    rows.resize(kMostRows);
  }
  if (headers.size() > kMostColumns) {
    notes.push_back(fmt::format("Excel holds only the first {} of {} columns; --format csv writes all.", kMostColumns,
                                headers.size()));
    headers.resize(kMostColumns);
  }
  for (auto& level : upper_headers) {
    level.resize(headers.size());
    std::ranges::for_each(level, fit_text);
  }
  fit_text(legend);
  std::ranges::for_each(headers, fit_text);
  std::ranges::for_each(notes, fit_text);
  for (auto& row : rows) {
    row.resize(headers.size());
    std::ranges::for_each(row, fit_text, &Value::text);
  }
}

std::string to_csv(const Sheet& sheet) {
  std::string csv;
  for (std::size_t at = 0; at < sheet.headers.size(); ++at)
    csv.append(at == 0 ? "" : ",").append(csv_field(printable(whole_header(sheet, at))));
  csv += "\r\n";
  for (const auto& row : sheet.rows) {
    for (const auto& value : row) {
      if (&value != row.data()) csv += ',';
      if (!value.gap) csv += value.number ? fmt::format("{}", *value.number) : csv_field(printable_lines(value.text));
    }
    csv += "\r\n";
  }
  return csv;
}

Table to_table(const Sheet& sheet) {
  Table table;
  for (std::size_t at = 0; at < sheet.headers.size(); ++at) {
    const bool numeric = std::ranges::any_of(sheet.rows, [&](const auto& row) { return row[at].number.has_value(); });
    table.columns.push_back({whole_header(sheet, at), numeric ? Align::right : Align::left});
  }
  for (const auto& row : sheet.rows) {
    auto& cells = table.rows.emplace_back().cells;
    for (const auto& value : row)
      cells.push_back(value.gap      ? "–"
                      : value.number ? fmt::format("{}{}", sign_of(value.mark), rounded(*value.number))
                                     : value.text);
  }
  return table;
}

}  // namespace wisdom::report
