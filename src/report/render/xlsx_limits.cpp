#include <algorithm>

#include <fmt/format.h>

#include "render/xlsx.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

/// Excel has 1,048,576, of which headers and notes need a few.
constexpr std::size_t kMostExcelRows = 1'048'000;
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

}  // namespace

void fit_to_excel(Table& sheet) {
  if (sheet.rows.size() > kMostExcelRows) {
    sheet.notes.push_back(fmt::format("Excel holds only the first {} of {} rows; --format csv writes all.",
                                      kMostExcelRows, sheet.rows.size()));
    sheet.keep_first(kMostExcelRows);
  }
  if (sheet.columns.size() > kMostColumns) {
    sheet.notes.push_back(fmt::format("Excel holds only the first {} of {} columns; --format csv writes all.",
                                      kMostColumns, sheet.columns.size()));
    sheet.columns.resize(kMostColumns);
  }
  fit_text(sheet.caption);
  std::ranges::for_each(sheet.notes, fit_text);
  for (auto& column : sheet.columns) {
    fit_text(column.name);
    std::ranges::for_each(column.above, fit_text);
    for (auto& cell : column.cells) {
      if (cell.number() == nullptr) fit_text(cell.text);
    }
  }
}

}  // namespace wisdom::report
