#include "spreadsheet.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <xlsxwriter.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kMostRows = LXW_ROW_MAX - 2;
/// Excel holds 32,767 UTF-16 units in a cell, and as many bytes of UTF-8 are never more.
constexpr std::size_t kLongestText = 32'000;
constexpr std::size_t kWidestColumn = 60;

std::string cell_text(std::string_view text) {
  auto shown = printable_lines(text);
  if (shown.size() <= kLongestText) return shown;
  shown.resize(kLongestText);
  return shown.substr(0, find_invalid_utf8(shown).value_or(kLongestText)) + "… (cut to fit a cell)";
}

void add_sheet(lxw_workbook* workbook, const Sheet& sheet, lxw_format* header, lxw_format* fraction) {
  auto* page = workbook_add_worksheet(workbook, sheet.name.c_str());
  const auto rows = static_cast<lxw_row_t>(std::min(sheet.rows.size(), kMostRows));
  for (lxw_col_t column = 0; const auto& title : sheet.headers) {
    worksheet_write_string(page, 0, column, title.c_str(), header);
    auto width = std::max<std::size_t>(display_width(title) + 2, 10);
    for (lxw_row_t row = 0; row < rows; ++row) {
      const auto& cell = sheet.rows[row][column];
      if (const auto* text = std::get_if<std::string>(&cell)) {
        worksheet_write_string(page, row + 1, column, cell_text(*text).c_str(), nullptr);
        width = std::max(width, display_width(*text));
      } else if (const auto number = std::get<std::optional<double>>(cell)) {
        worksheet_write_number(page, row + 1, column, *number, title.ends_with(')') ? fraction : nullptr);
      }
    }
    worksheet_set_column(page, column, column, static_cast<double>(std::min(width, kWidestColumn) + 2), nullptr);
    ++column;
  }
  if (rows < sheet.rows.size())
    worksheet_write_string(page, rows + 1, 0, "More rows than Excel holds: see run.json.", header);
  worksheet_freeze_panes(page, 1, 0);
  worksheet_autofilter(page, 0, 0, rows, static_cast<lxw_col_t>(sheet.headers.size() - 1));
}

}  // namespace

void write_sheets(const std::vector<Sheet>& sheets, const fs::path& file) {
  PendingFile pending(file);
  auto* workbook = workbook_new(pending.temporary().c_str());
  if (workbook == nullptr) throw std::bad_alloc();
  auto* header = workbook_add_format(workbook);
  format_set_bold(header);
  auto* fraction = workbook_add_format(workbook);
  format_set_num_format(fraction, "0.000");
  for (const auto& sheet : sheets) add_sheet(workbook, sheet, header, fraction);
  if (const auto error = workbook_close(workbook); error != LXW_NO_ERROR) {
    throw Error(Fault::input, fmt::format("cannot write {}", file.string()), lxw_strerror(error),
                "Check that its disk and the folder for temporary files have room.");
  }
  pending.commit();
}

}  // namespace wisdom::report
