#pragma once

#include <variant>

#include "html/chart.hpp"

/// What a page shows. Every string is plain text, which `to_html` escapes.
namespace wisdom::report {

struct Cell {
  std::string text;
  std::vector<Paragraph> below;  ///< In small print.
  Tone tone = Tone::plain;
  Align align = Align::left;
  std::optional<double> key;  ///< What it is sorted by, if not by its text.
  std::string link;
  std::size_t span = 1;
};

using Cells = std::vector<Cell>;

struct RowGroup {
  std::string title;  ///< May be empty.
  std::vector<Cells> rows;
};

/// A table that sorts by the last row of its head, and that gets a filter if it is long or has groups.
struct Grid {
  std::string title;  ///< Its name in a `Choice`.
  std::string caption;
  std::vector<Cells> head;
  std::vector<RowGroup> groups{1};

  void add(Cells row) { groups.back().rows.push_back(std::move(row)); }
};

/// Tables of which the reader sees one at a time, and paper shows all. A page has at most one.
struct Choice {
  std::vector<Grid> grids;
};

/// The sentences at the top.
struct Lead {
  std::vector<Paragraph> lines;
};

/// Headline figures: each cell's text is the figure, and its first line below is the name.
struct Tiles {
  Cells cells;
};

struct Facts {
  std::vector<std::pair<std::string, std::string>> facts;
};

/// A command or a log, with what it is.
struct Verbatim {
  std::string introduction, text;
};

struct Plots {
  std::vector<Plot> plots;
};

using Block = std::variant<Heading, Paragraph, Lead, Tiles, Facts, Verbatim, Grid, Choice, Strips, Plots>;
using Blocks = std::vector<Block>;

/// Blocks that open on a click.
struct Fold {
  std::string anchor, title;
  Paragraph gist;
  Blocks blocks;
  bool open = false;
};

struct Page {
  std::string title, subtitle;
  std::string home;  ///< The link to the whole run's page, if this is a part of it.
  Blocks blocks;
  std::vector<Fold> folds;  ///< After the blocks.
  std::string footer;
};

/// One file that needs no other.
[[nodiscard]] std::string to_html(const Page& page);
/// For a terminal, of a grid with one row of heads and one group. A row takes the tone of its first cell.
[[nodiscard]] Table to_table(const Grid& grid);

[[nodiscard]] inline Cell number_cell(std::string text, double key) {
  return {.text = std::move(text), .align = Align::right, .key = key};
}

[[nodiscard]] inline Cell time_cell(double ns) { return number_cell(format_ns(ns), ns); }
[[nodiscard]] inline Cell count_cell(std::size_t count) {
  return number_cell(std::to_string(count), static_cast<double>(count));
}
[[nodiscard]] inline Cell number_head(std::string_view name, std::string_view meaning = {}) {
  Cell cell{.text = std::string(name), .align = Align::right};
  if (!meaning.empty()) cell.below = {{std::string(meaning)}};
  return cell;
}

[[nodiscard]] inline Cell toned_cell(const Paragraph& line) { return {.text = line.text, .tone = line.tone}; }

[[nodiscard]] inline Paragraph aside(std::string_view text) { return {std::string(text), Tone::quiet}; }

}  // namespace wisdom::report
