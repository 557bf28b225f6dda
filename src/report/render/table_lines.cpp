#include "render/table_lines.hpp"

#include <algorithm>
#include <span>

#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kGutter = 2;
constexpr std::size_t kRoomyText = 26, kNarrowestText = 14, kRoomyName = 44;

/// Each is tried only where the one before isn't enough.
enum class Squeeze { clipped_texts, headers, all_texts, utmost };

/// At spaces, or within a word that is wider than the line.
std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (display_width(text) > width) {
    const auto fitting = clip(text, width + 1).size() - std::string_view("…").size();
    const auto end =
        display_width(text) == width + 1 ? clip(text, width).size() - std::string_view("…").size() : fitting;
    const auto space = text.rfind(' ', end);
    const auto taken = space != std::string_view::npos && space > 0 ? space : end;
    if (taken == 0) break;
    lines.emplace_back(text.substr(0, taken));
    text.remove_prefix(std::min(text.find_first_not_of(' ', taken), text.size()));
  }
  lines.emplace_back(text);
  return lines;
}

struct Laid {
  Laid(const Table& table, std::size_t at)
      : column(&table.columns[at]),
        header(printable(table.whole_header(at, Units::in_cells))),
        indent(at == 0 ? 2 : 0) {
    for (const auto& cell : column->cells) {
      auto text = printable(cell.shown());
      if (column->most_columns > 0) text = clip(text, column->most_columns);
      cells_width = std::max(cells_width, indent + display_width(texts.emplace_back(std::move(text))));
    }
    width = std::max(cells_width, display_width(header));
  }

  [[nodiscard]] std::size_t least(Squeeze squeeze) const {
    std::size_t longest_word = 0;
    for (std::size_t first = 0, end = 0; first < header.size(); first = end + 1) {
      end = std::min(header.find(' ', first), header.size());
      longest_word = std::max(longest_word, display_width(header.substr(first, end - first)));
    }
    const bool is_text = !column->has_number() && column->alignment() == Align::left;
    const bool clips = column->most_columns > 0;
    const bool gives = is_text && squeeze >= (clips ? Squeeze::clipped_texts : Squeeze::all_texts);
    const bool is_name = indent > 0 && !clips;
    const auto text_width =
        squeeze == Squeeze::utmost ? (is_name ? kRoomyText : kNarrowestText) : (is_name ? kRoomyName : kRoomyText);
    return std::max(squeeze < Squeeze::headers ? display_width(header) : std::min(longest_word, kRoomyText),
                    gives ? std::min(cells_width, text_width) : cells_width);
  }

  /// Row 0 is the header.
  [[nodiscard]] std::vector<std::string> lines(std::size_t row) const {
    if (row == 0) return wrapped(header, width);
    const auto& text = texts[row - 1];
    auto parts = column->most_columns > 0 ? std::vector{clip(text, width - indent)} : wrapped(text, width - indent);
    for (auto& part : parts) part.insert(0, indent, ' ');
    return parts;
  }

  const Column* column;
  std::string header;
  std::vector<std::string> texts;
  std::size_t indent, cells_width = 0, width = 0;
};

std::size_t total_width(std::span<const Laid> laid) {
  std::size_t total = 0;
  for (const auto& one : laid) total += one.width + kGutter;
  return total - std::min(total, kGutter);
}

/// The widest gives way first.
bool narrow(std::vector<Laid>& laid, std::size_t most, Squeeze squeeze) {
  std::vector<std::size_t> least;
  least.reserve(laid.size());
  for (const auto& one : laid) least.push_back(one.least(squeeze));
  for (auto total = total_width(laid); total > most; --total) {
    Laid* widest = nullptr;
    for (std::size_t at = 0; at < laid.size(); ++at) {
      if (laid[at].width > least[at] && (widest == nullptr || laid[at].width > widest->width)) widest = &laid[at];
    }
    if (widest == nullptr) return false;
    --widest->width;
  }
  return true;
}

void add_table_lines(std::vector<Paragraph>& lines, const Table& table, std::span<const Laid> laid) {
  for (std::size_t row = 0; row <= table.rows.size(); ++row) {
    std::vector<std::vector<std::string>> cells;
    std::size_t height = 0;
    for (const auto& one : laid) height = std::max(height, cells.emplace_back(one.lines(row)).size());
    // Headers stand on the last of their lines.
    for (auto& cell : cells) cell.insert(row == 0 ? cell.begin() : cell.end(), height - cell.size(), "");
    for (std::size_t line = 0; line < height; ++line) {
      auto& text = lines.emplace_back(Paragraph{"", row == 0 ? Tone::quiet : table.rows[row - 1].tone}).text;
      for (std::size_t at = 0; at < laid.size(); ++at) {
        auto& part = cells[at][line];
        const auto padding = laid[at].width - std::min(laid[at].width, display_width(part));
        text.append(part.insert(laid[at].column->alignment() == Align::left ? part.size() : 0, padding, ' '))
            .append(kGutter, ' ');
      }
    }
  }
}

}  // namespace

std::vector<Paragraph> table_lines(const Table& table, std::size_t most_columns) {
  std::vector<Laid> rest;
  rest.reserve(table.columns.size());
  for (std::size_t at = 0; at < table.columns.size(); ++at) rest.emplace_back(table, at);
  const auto fits = [&](std::vector<Laid>& laid, Squeeze hardest) {
    auto tried = laid;
    for (const auto squeeze : {Squeeze::clipped_texts, Squeeze::headers, Squeeze::all_texts, Squeeze::utmost}) {
      if (squeeze <= hardest && narrow(tried, most_columns, squeeze)) {
        laid = std::move(tried);
        return true;
      }
    }
    return false;
  };
  while (!fits(rest, Squeeze::clipped_texts)) {
    const auto spare =
        std::ranges::find_if(rest.rbegin(), rest.rend(), [](const Laid& one) { return one.column->spare; });
    if (spare == rest.rend()) break;
    rest.erase(std::prev(spare.base()));
  }
  std::vector<Paragraph> lines;
  for (;;) {
    auto part = rest;
    while (!fits(part, part.size() == rest.size() || part.size() == 2 ? Squeeze::utmost : Squeeze::all_texts) &&
           part.size() > 2)
      part.pop_back();
    add_table_lines(lines, table, part);
    if (part.size() == rest.size()) return lines;
    rest.erase(rest.begin() + 1, rest.begin() + std::ssize(part));
    lines.emplace_back();
  }
}

}  // namespace wisdom::report
