#include "render/xlsx.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/format.h>
#include <xlsxwriter.h>

#include "render/xlsx_layout.hpp"
#include "render/xlsx_parts.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kWidestColumn = 60;
/// For text that explains figures, and must not push them off the screen.
constexpr std::size_t kWidestReason = 32;
constexpr std::size_t kWidestAmongNumbers = 19;
constexpr std::size_t kNarrowestColumn = 12;
constexpr std::size_t kMostLines = 6;
constexpr double kLinePoints = 15;
constexpr int kText = -1;

/// Clear of the filter's button, and of the next column's text.
void align_right(lxw_format* format) {
  format_set_align(format, LXW_ALIGN_RIGHT);
  format_set_indent(format, 2);
}

/// Makes each format once.
class Formats {
 public:
  explicit Formats(lxw_workbook* workbook) : workbook_(workbook) {
    for (auto& format : headers_) {
      format = workbook_add_format(workbook);
      format_set_bold(format);
      format_set_bg_color(format, kHeaderFill);
      format_set_border(format, LXW_BORDER_THIN);
      format_set_border_color(format, LXW_COLOR_WHITE);
      format_set_text_wrap(format);
      format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
    }
    align_right(header(Align::right));
  }

  [[nodiscard]] lxw_format* header(Align align) const { return headers_[static_cast<std::size_t>(align)]; }

  /// With `kText` for decimals, for text.
  lxw_format* cell(Tone tone, Sign sign, int decimals) {
    constexpr std::array<lxw_color_t, 6> kFills{0, 0, 0xEDEDED, 0xCDE7F7, 0xFBEBC0, 0xF9D5BF};
    auto& format = cells_[{tone, sign, decimals}];
    if (format != nullptr) return format;
    format = workbook_add_format(workbook_);
    format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
    if (const auto fill = kFills[static_cast<std::size_t>(tone)]; fill != 0) format_set_bg_color(format, fill);
    if (tone == Tone::strong || tone == Tone::good) format_set_bold(format);
    if (tone == Tone::quiet) format_set_italic(format);
    if (decimals == kText) {
      format_set_text_wrap(format);
      return format;
    }
    align_right(format);
    const auto digits = decimals == 0 ? "#,##0" : "#,##0." + std::string(static_cast<std::size_t>(decimals), '0');
    const auto prefix = prefix_of(sign);
    format_set_num_format(format,
                          (prefix.empty() ? digits : fmt::format(R"("{0}"{1};"{0}"-{1})", prefix, digits)).c_str());
    return format;
  }

 private:
  lxw_workbook* workbook_;
  std::array<lxw_format*, 2> headers_{};
  std::map<std::tuple<Tone, Sign, int>, lxw_format*> cells_;
};

/// For three digits.
int decimals_for(double value) {
  if (value == std::floor(value)) return 0;
  return std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 6);
}

/// Words break early, so a line holds less than the width.
std::size_t lines_of(std::string_view text, std::size_t width) {
  const auto columns = display_width(text);
  return static_cast<std::size_t>(std::ranges::count(text, '\n')) +
         (columns <= width ? 1 : columns * 11 / 10 / width + 1);
}

class SheetWriter {
 public:
  SheetWriter(const Table& sheet, lxw_worksheet* page, Formats& formats)
      : sheet_(sheet), page_(page), formats_(formats) {}

  void write() {
    for (std::size_t column = 0; column < sheet_.columns.size(); ++column) fit_column(column);
    if (!sheet_.caption.empty()) worksheet_write_string(page_, row_++, 0, sheet_.caption.c_str(), nullptr);
    for (std::size_t level = 0; level < sheet_.levels(); ++level) write_upper_headers(level);
    std::size_t lines = 1;
    for (lxw_col_t column = 0; const auto& one : sheet_.columns) {
      const auto title = one.header();
      lines = std::max(lines, lines_of(title, widths_[column] - 2));
      worksheet_write_string(page_, row_, column, title.c_str(),
                             formats_.header(decimals_[column] == kText ? Align::left : Align::right));
      ++column;
    }
    end_row(lines);
    for (std::size_t row = 0; row < sheet_.rows.size(); ++row) write_row(row);

    const auto head = header_row(sheet_);
    worksheet_freeze_panes(page_, head + 1, 1);
    if (!sheet_.rows.empty())
      worksheet_autofilter(page_, head, 0, row_ - 1, static_cast<lxw_col_t>(widths_.size() - 1));
    worksheet_set_landscape(page_);
    write_notes();
  }

 private:
  void fit_column(std::size_t column) {
    const auto& source = sheet_.columns[column];
    // A long header wraps, and leaves room for the filter's button.
    auto width = std::clamp<std::size_t>(display_width(source.header()) + 3, kNarrowestColumn, 17);

    const bool numeric = source.has_number();
    const bool explains = source.name == "reason" || (column > 0 && column < sheet_.naming_columns);
    const auto widest = numeric ? kWidestAmongNumbers : explains ? kWidestReason : kWidestColumn;
    int decimals = 0;
    for (const auto& cell : source.cells) {
      if (const auto* number = cell.number()) {
        const double value = number->value / source.unit.size;
        decimals = std::max(decimals, std::min(decimals_for(value), 3));
        if (std::abs(value) >= 1e4) width = std::max<std::size_t>(width, 18);
      } else if (cell.gap() == nullptr && cell.text.size() > width) {
        width = std::max(width, std::min(display_width(cell.text), widest));
      }
    }
    widths_.push_back(width);
    decimals_.push_back(numeric ? decimals : kText);
    worksheet_set_column(page_, static_cast<lxw_col_t>(column), static_cast<lxw_col_t>(column),
                         static_cast<double>(width + 2), nullptr);
  }

  void end_row(std::size_t lines) {
    if (lines > 1)
      worksheet_set_row(page_, row_, kLinePoints * static_cast<double>(std::min(lines, kMostLines)), nullptr);
    ++row_;
  }

  void write_across(std::size_t first, std::size_t end, const std::string& text, lxw_format* format) {
    const auto from = static_cast<lxw_col_t>(first);
    if (end - first == 1) {
      worksheet_write_string(page_, row_, from, text.c_str(), format);
    } else {
      worksheet_merge_range(page_, row_, from, row_, static_cast<lxw_col_t>(end - 1), text.c_str(), format);
    }
  }

  void write_upper_headers(std::size_t level) {
    std::size_t lines = 1;
    for (std::size_t first = 0, end = 0; first < widths_.size(); first = end) {
      end = first + sheet_.span(level, first);
      std::size_t width = 0;
      for (auto at = first; at < end; ++at) width += widths_[at];
      const auto& text = sheet_.columns[first].above[level];
      write_across(first, end, text, formats_.header(Align::left));
      lines = std::max(lines, lines_of(text, width));
    }
    end_row(lines);
  }

  void write_row(std::size_t row) {
    std::size_t lines = 1;
    for (lxw_col_t column = 0; const auto& source : sheet_.columns) {
      const auto& cell = source.cells[row];
      if (const auto* number = cell.number()) {
        const double value = number->value / source.unit.size;
        // What is too small for its column's decimals gets its own, so that it never shows as 0.
        const int decimals = std::max(decimals_[column], std::abs(value) < 0.01 ? decimals_for(value) : 0);
        worksheet_write_number(page_, row_, column, value, formats_.cell(cell.tone, cell.sign, decimals));
      } else if (cell.gap() == nullptr) {
        worksheet_write_string(page_, row_, column, cell.text.c_str(), formats_.cell(cell.tone, Sign::none, kText));
        if (cell.text.size() > kNarrowestColumn) lines = std::max(lines, lines_of(cell.text, widths_[column]));
      }
      ++column;
    }
    end_row(lines);
  }

  void write_notes() {
    constexpr std::size_t kNoteWidth = 120;
    std::size_t end = 0;
    std::size_t width = 0;
    while (end < widths_.size() && width < kNoteWidth) width += widths_[end++] + 2;
    ++row_;
    for (const auto& note : sheet_.notes) {
      write_across(0, end, note, formats_.cell(Tone::plain, Sign::none, kText));
      end_row(lines_of(note, width));
    }
  }

  const Table& sheet_;
  lxw_worksheet* page_;
  Formats& formats_;
  lxw_row_t row_ = 0;
  std::vector<std::size_t> widths_;
  std::vector<int> decimals_;
};

}  // namespace

void write_workbook(Workbook book, const fs::path& file) {
  for (auto& sheet : book.sheets) fit_to_excel(sheet);
  PendingFile pending(file);
  auto* workbook = workbook_new(pending.temporary().c_str());
  if (workbook == nullptr) throw std::bad_alloc();
  Formats formats(workbook);
  for (const auto& sheet : book.sheets)
    SheetWriter(sheet, workbook_add_worksheet(workbook, sheet.name.c_str()), formats).write();
  add_charts(workbook, book);
  if (const auto error = workbook_close(workbook); error != LXW_NO_ERROR || !has_whole_parts(pending.temporary())) {
    throw Error(Fault::input, fmt::format("cannot write {}", file.string()),
                error != LXW_NO_ERROR ? lxw_strerror(error) : "a part of it was cut short",
                "Check that its disk and the folder for temporary files have room.");
  }
  pending.commit();
}

}  // namespace wisdom::report
