#include "wisdom/report/table.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "render/csv.hpp"
#include "render/html_table.hpp"
#include "render/xlsx.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/report/render/markdown.hpp"
#include "wisdom/report/render/terminal.hpp"

using namespace wisdom;
using namespace wisdom::report;
using Catch::Matchers::ContainsSubstring;
using Texts = std::vector<std::string>;

namespace {

Table latency_table() {
  Table table{.columns = {{"case"}, {.name = "latency", .unit = kInMilliseconds}}};
  table.add_row({{"=<a>|"}, estimate_cell({250e3, stats::Interval{200e3, 500e3}})});
  table.add_row({{"b"}, gap_cell("not timed")});
  return table;
}

}  // namespace

TEST_CASE("one table gives each format a number in its own unit, a gap in its own way, and a text as text",
          "[report]") {
  auto table = latency_table();
  CHECK(to_terminal({table}, Colour::off) == "case     latency\n  =<a>|   250 µs\n  b            –\n");
  CHECK(to_csv(table) == "\"case\",\"latency (ms)\"\r\n\"'=<a>|\",0.25\r\n\"b\",\r\n");
  CHECK(
      body_html(table) ==
      Texts{R"(<td>=&lt;a&gt;|</td><td class="n" data-key="250000">250 µs<small class="quiet">200 – 500</small></td>)",
            R"(<td>b</td><td class="n"><small class="quiet">not timed</small></td>)"});
  CHECK(to_markdown({table}) == "| case | latency |\n| :-- | --: |\n| =\\<a\\>\\| | 250 µs |\n| b | – |\n");
  table.units = Units::in_headers;
  CHECK_THAT(to_markdown({table}), ContainsSubstring("| latency (ms) |") && ContainsSubstring("| 0.250 |"));
}

TEST_CASE("the ends of intervals become columns, and a view selects and renames those that exist", "[report]") {
  auto table = latency_table();
  table.add_bounds("latency");
  CHECK(to_csv(select_columns(table, {{"latency 95% high", "most"}, {"tokens"}, {"latency 95% low"}})) ==
        "\"most (ms)\",\"latency 95% low (ms)\"\r\n0.5,0.2\r\n,\r\n");
}

TEST_CASE("equal upper headers are one only under the same headers above", "[report]") {
  const Table table{.columns = {{.name = "model", .above = {"back end", "batch"}},
                                {.name = "1", .above = {"a", "8"}},
                                {.name = "2", .above = {"a", "8"}},
                                {.name = "1", .above = {"b", "8"}}}};
  CHECK(head_html(table).at(1) == R"(<th>batch</th><th colspan="2">8</th><th>8</th>)");
  CHECK(to_csv(table) == "\"model\",\"a · 8 · 1\",\"a · 8 · 2\",\"b · 8 · 1\"\r\n");
}

TEST_CASE("a column of gaps is dropped, and every other gap has its reason in its row", "[report]") {
  Table table{.columns = {{"reason"}, {"some"}, {"none"}}};
  table.add_row({{}, number_cell(0.25), gap_cell("never")});
  table.add_row({{"crashed"}, gap_cell("too few"), gap_cell("never")});
  table.explain_gaps();
  CHECK(to_csv(table) == "\"reason\",\"some\"\r\n\"complete\",0.25\r\n\"crashed; too few\",\r\n");
}

TEST_CASE("a text past Excel's limit is cut between characters, and says so", "[report]") {
  std::string long_text;
  for (int count = 0; count < 40'000; ++count) long_text += "가";
  Table table{.columns = {{"sentence"}}};
  table.add_row({{long_text}});
  table.add_row({{"_x0041_\x1b"}});
  fit_to_excel(table);
  const auto& cut = table.columns[0].cells[0].text;
  CHECK(cut.size() < 32'767);
  CHECK_FALSE(find_invalid_utf8(cut));
  CHECK_THAT(cut, ContainsSubstring("cut to fit a cell"));
  CHECK(table.columns[0].cells[1].text == "_x005F_x0041_\\x1b");
}

TEST_CASE("a caption, which may name the user's model, stays text like a cell", "[report]") {
  Table table{.caption = "_x0041_\x1b"};
  fit_to_excel(table);
  CHECK(table.caption == "_x005F_x0041_\\x1b");
}

TEST_CASE("rows and columns past Excel's limits are cut, and the sheet says so", "[report]") {
  Table tall{.rows = std::vector<Row>(1'048'577)};
  fit_to_excel(tall);
  CHECK(tall.rows.size() < 1'048'576);
  CHECK_THAT(tall.notes.at(0), ContainsSubstring("of 1048577 rows"));

  Table wide{.columns = std::vector<Column>(16'385)};
  fit_to_excel(wide);
  CHECK(wide.columns.size() == 16'384);
  CHECK_THAT(wide.notes.at(0), ContainsSubstring("of 16385 columns"));
}
