#include <algorithm>
#include <charconv>
#include <set>

#include <fmt/format.h>

#include "entries.hpp"
#include "headers.hpp"
#include "separators.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::inputs {
namespace {

/// Above a header that no flag names.
constexpr std::size_t kMostTitles = 4;

struct Layout {
  char separator = kNoSeparator;
  std::optional<Row> header;
  std::size_t place = 0;
  std::size_t width = 1;  ///< The most cells that a row may have.
};

Layout below(const Row& header, char separator, std::size_t place) {
  // Spreadsheets that separate by semicolons leave the commas of a single column unquoted.
  return {header.width == 1 ? kNoSeparator : separator, header, place, header.width};
}

std::optional<Layout> find_named(const std::vector<Sample>& samples, const Column& column, const fs::path& path) {
  const auto wanted = lower(trim(*column.name));
  const auto names_it = [&](const Row& row) { return std::ranges::count(row.cells, wanted, lower) > 0; };
  // A title may be the column's name, so a row of several names goes first.
  for (const bool several : {true, false}) {
    for (const auto& sample : samples) {
      const auto header = std::ranges::find_if(sample.rows, [&](const Row& row) {
        return names_it(row) && (several ? row.filled() > 1 && sample.width > 1 : row.width >= samples[0].width);
      });
      if (header != sample.rows.end())
        return below(*header, sample.separator, place_among(header->cells, column, path));
    }
  }
  for (const auto& sample : samples) {
    const auto header = std::ranges::find_if(sample.rows, names_it);
    if (header != sample.rows.end()) return below(*header, sample.separator, place_among(header->cells, column, path));
  }
  return std::nullopt;
}

/// A title may be a usual word too, so a lone word gives way to a header right below it.
const Row* find_usual_header(const Sample& sample) {
  const auto& rows = sample.rows;
  const bool several = std::ranges::max_element(rows, {}, &Row::filled)->filled() > 1;
  const auto gives_way = [&](std::size_t at) {
    if (rows[at].cells.size() > 1) return false;
    if (rows[at].width > 1 && several) return true;  // A spreadsheet padded it.
    if (at + 2 >= rows.size() || !is_usual_header(rows[at + 1])) return false;
    return rows[at + 1].cells.size() > 1 ? sample.width > 1 : !has_only_words(rows[at + 2]);
  };
  for (std::size_t at = 0; at < std::min(rows.size(), kMostTitles + 1); ++at) {
    const auto& row = rows[at];
    if (is_usual_header(row)) {
      if (gives_way(at)) continue;
      return &row;
    }
    // A list of words, or rows as full as any, are no titles.
    if (sample.width > 1 ? row.filled() == sample.width : has_only_words(row)) break;
  }
  return nullptr;
}

/// The sample's columns that hold something, each by its first text.
std::vector<std::string> first_texts(const Sample& sample) {
  std::vector<std::string> texts;
  const auto widest = std::ranges::max_element(sample.rows, {}, &Row::filled)->filled();
  for (const auto& row : sample.rows) {
    if (texts.empty() && row.filled() < widest) continue;
    texts.resize(std::max(texts.size(), row.cells.size()));
    for (std::size_t at = 0; at < row.cells.size(); ++at) {
      if (texts[at].empty()) texts[at] = row.cells[at];
    }
  }
  return texts;
}

std::optional<std::size_t> to_place(std::string_view name) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  return error == std::errc() && end == name.data() + name.size() && number > 0 ? std::optional(number - 1)
                                                                                : std::nullopt;
}

Layout find_layout(const TextFile& file, const Column& column, const std::vector<Sample>& samples) {
  const auto& best = samples.front();
  const auto place = column.name ? to_place(*column.name) : std::nullopt;
  // No such place, so it is a name, such as a year.
  if (auto layout = place >= best.width ? find_named(samples, column, file.path) : std::nullopt)
    return std::move(*layout);
  if (column.name && !place) {
    if (auto layout = find_named(samples, column, file.path)) return std::move(*layout);
  } else if (const auto* header = find_usual_header(best)) {
    return below(*header, best.separator, place ? *place : place_among(header->cells, column, file.path));
  }
  refuse_numbered_header(best.rows.front(), file.path);
  if (place) return {best.separator, std::nullopt, *place, best.width};
  const bool mostly_cut = best.width > 1 && 2 * best.agreeing > best.rows.size();
  if (!column.name && column.count == 1 && !mostly_cut) return {};
  const auto texts = first_texts(best);
  return {best.separator, std::nullopt, place_among(texts, column, file.path), texts.size()};
}

/// Warns of each kind of doubtful row once.
struct Doubts {
  const fs::path& path;
  std::vector<std::string>& warnings;
  std::set<std::string_view> told;

  void add(const Row& row, std::string_view doubt) {
    if (told.insert(doubt).second)
      warnings.push_back(fmt::format("Line {} of {} {}", row.line, shown_name(path), doubt));
  }
};

}  // namespace

Entries read_table(const TextFile& file, const Column& column, std::string_view separators) {
  auto samples = sniff_separators(file, separators);
  std::erase_if(samples, [](const Sample& sample) { return sample.rows.empty(); });
  if (samples.empty()) return {};
  const auto [separator, header, place, width] = find_layout(file, column, samples);
  Entries entries;
  const auto& first = samples.front().rows.front();
  const bool guessed = !column.name || to_place(*column.name);
  if (guessed && header && header->line > first.line) {
    entries.warnings.push_back(fmt::format("Line {} of {} was taken for its header, and the lines above for a title.",
                                           header->line, shown_name(file.path)));
  } else if (!header && (may_be_header(first) || has_only_words(first)) &&
             !std::ranges::all_of(samples.front().rows, has_only_words)) {
    entries.warnings.push_back(
        fmt::format("Line {} of {} was read as an entry. If it is a header, name the column with --{}.", first.line,
                    shown_name(file.path), column.flag));
  }
  const auto sample = std::ranges::find(samples, separator, &Sample::separator);
  // Empty cells count too, or an unquoted comma could hide in them. A tab at a line's end is only white space.
  const auto padded_width = sample == samples.end() || separator == '\t' ? SIZE_MAX : std::max(width, sample->width);
  Doubts doubts{file.path, entries.warnings};
  for (Rows rows(file, separator); const auto row = rows.next();) {
    // Joining files leaves their headers inside.
    if (header && (row->line <= header->line || (row->cells.size() > 1 && row->cells == header->cells))) continue;
    if (row->unclosed && separator != '\t' && separator != kNoSeparator) {
      throw unusable(file.path,
                     fmt::format("line {} opens a quotation that doesn't end with its cell, within the limit of {}",
                                 row->line, format_bytes(kLongestLineBytes)),
                     "Put the cell in quotation marks, and double those inside it.");
    }
    // A comma too many may well be inside the wanted text.
    if (row->cells.size() > width && column.name && to_place(*column.name) && place < width && separator != ',' &&
        separator != kNoSeparator) {
      doubts.add(*row, "has more cells than the others. Those at the end of such rows were left out.");
    } else if (row->cells.size() > width || (row->cells.size() > 1 && row->width > padded_width)) {
      throw unusable(file.path, fmt::format("line {} has {}, not {}", row->line, counted(row->width, "cell"), width),
                     "Put a text that holds the separator in quotation marks.");
    }
    const auto text = place < row->cells.size() ? std::string_view(row->cells[place]) : std::string_view();
    if (text.empty() && !row->cells.empty()) entries.holes.push_back(row->line);
    if (text.find("\\\"") != std::string_view::npos)
      doubts.add(*row,
                 R"(has \", which was kept. If the backslash only escapes the mark, put the cell in quotation marks.)");
    if (row->stray)
      doubts.add(*row,
                 "opens a quotation that spans tabs and lines, which was taken for a stray mark. If it is one cell, "
                 "save the table as CSV.");
    if (header && !text.empty() && row->width < width && separator != '\t')
      doubts.add(*row, "has fewer cells than the header. If a text has a line break, put it in quotation marks.");
    entries.add(text, row->line);
  }
  return entries;
}

}  // namespace wisdom::inputs
