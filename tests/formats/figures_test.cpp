// The outputs in tests/fixtures/format-1/outputs are those of version 0.1.0, less what describes the machine. Later
// ones may add rows, columns and keys.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::test {
namespace {

/// What tells a row from the others of its list, wherever it stands.
constexpr std::array kRowKeys{"id", "name", "repetition_index", "case", "split", "figure", "process", "sentence"};

/// Prose, and a number that counts the rows above.
constexpr auto kNoFigures =
    std::to_array<std::string_view>({"reason", "reasons", "verdict's reasons", "notes", "warnings", "family_index"});

/// As a spreadsheet reads it: a number where it is one.
Json cell_value(const std::string& cell) {
  double number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  return error == std::errc() && end == cell.data() + cell.size() ? Json(number) : Json(cell);
}

/// An object for each row below the header, without its empty cells.
Json csv_rows(std::string_view text) {
  std::vector<std::vector<std::string>> lines{{""}};
  bool quoted = false;
  for (char before = 0; const char letter : text) {
    if (letter == '"') quoted = !quoted;
    if (letter == '"' ? quoted && before == '"' : quoted || (letter != ',' && letter != '\r' && letter != '\n')) {
      lines.back().back() += letter;
    } else if (letter == ',') {
      lines.back().emplace_back();
    } else if (letter == '\n') {
      lines.push_back({""});
    }
    before = letter;
  }
  auto rows = Json::array();
  for (const auto& cells : std::span(lines).subspan(1)) {
    auto row = Json::object();
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if (!cells[at].empty()) row[lines.front().at(at)] = cell_value(cells[at]);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

using FiguresByPlace = std::map<std::string, Json>;

void gather_figures(const Json& value, const std::string& place, FiguresByPlace& figures) {
  if (value.is_object()) {
    for (const auto& [key, inner] : value.items()) {
      if (std::ranges::count(kNoFigures, key) == 0) gather_figures(inner, fmt::format("{}/{}", place, key), figures);
    }
  } else if (value.is_array()) {
    std::map<std::string, int> seen;
    for (const auto& row : value) {
      std::string name;
      for (const auto* key : kRowKeys) {
        if (row.contains(key)) name += row.at(key).dump();
      }
      gather_figures(row, fmt::format("{}/{}#{}", place, name, ++seen[name]), figures);
    }
  } else {
    figures[place] = value;
  }
}

FiguresByPlace figures_in(const std::string& output, const fs::path& name) {
  FiguresByPlace figures;
  gather_figures(name.extension() == ".csv" ? csv_rows(output) : Json::parse(output), "", figures);
  return figures;
}

/// A sum may be taken in another order.
bool same_figure(const Json& one, const Json& other) {
  if (!one.is_number() || !other.is_number()) return one == other;
  return std::abs(one.get<double>() - other.get<double>()) <= 1e-12 * std::abs(one.get<double>());
}

}  // namespace

TEST_CASE("exports, reports and verdicts of released records hold every figure that they held", "[formats]") {
  const auto [stored, words, code] = GENERATE(table<std::string, std::vector<std::string>, int>({
      {"run-export.csv", {"export", "run.json", "--format", "csv"}, 3},
      {"run-export.json", {"export", "run.json", "--format", "gbench-medians"}, 3},
      {"run-report.csv", {"report", "run.json", "--format", "csv"}, 0},
      {"capacity-report.csv", {"report", "capacity.json", "--format", "csv"}, 0},
      {"after-export.csv", {"export", "after.json", "--format", "csv"}, 0},
      {"after-export.json", {"export", "after.json"}, 0},
      {"after-report.csv", {"report", "after.json", "--baseline", "before.json", "--format", "csv"}, 0},
      {"after-compare.json", {"compare", "before.json", "after.json", "--json"}, 1},
      {"ab-compare.json", {"compare", "side-a.json", "side-b.json", "--json"}, 1},
  }));
  CAPTURE(stored);
  const Scratch folder;
  const fs::path released = "tests/fixtures/format-1";
  for (const auto& word : words) {
    if (word.ends_with(".json")) fs::copy_file(released / word, folder / word);
  }
  const auto outcome = Program(folder, words).wait();
  INFO(outcome.err);
  REQUIRE(outcome.code == code);

  const auto earlier = figures_in(read_file(released / "outputs" / stored, Fault::input), stored);
  REQUIRE(earlier.size() > 20);
  const auto now = figures_in(outcome.out, stored);
  std::vector<std::string> changes;
  for (const auto& [place, figure] : earlier) {
    const auto found = now.find(place);
    if (found != now.end() && same_figure(figure, found->second)) continue;
    changes.push_back(
        fmt::format("{}: {} is now {}", place, figure.dump(), found == now.end() ? "absent" : found->second.dump()));
  }
  if (!changes.empty()) FAIL(fmt::format("{}", fmt::join(changes, "\n")));
}

}  // namespace wisdom::test
