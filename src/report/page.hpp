#pragma once

#include <variant>

#include "chart.hpp"

/// What a page shows. Every string is plain text, which `to_html` escapes.
namespace wisdom::report {

/// Tables of which the reader sees one at a time, and paper shows all. A page has at most one.
struct Tabs {
  std::vector<Table> tables;
};

/// The sentences at the top.
struct KeyPoints {
  std::vector<Paragraph> lines;
};

/// Headline figures: each cell's text is the figure, and its first line below is the name.
struct Tiles {
  std::vector<Cell> cells;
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

using Block = std::variant<Heading, Paragraph, KeyPoints, Tiles, Facts, Verbatim, Table, Tabs, Strips, Panels, Plots>;
using Blocks = std::vector<Block>;

/// Blocks that open on a click.
struct Section {
  std::string anchor, title;
  Paragraph gist;
  Blocks blocks;
  bool open = false;
};

struct Page {
  std::string title, subtitle;
  std::string home;  ///< The link to the whole run's page, if this is a part of it.
  Blocks blocks;
  std::vector<Section> sections;  ///< After the blocks.
  std::string footer;
};

}  // namespace wisdom::report
