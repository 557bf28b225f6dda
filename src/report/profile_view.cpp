#include "wisdom/report/profile_view.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "profile_tables.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kMostScreens = 4;
constexpr std::size_t kHeaviest = 10;
constexpr std::size_t kPackages = 4;
constexpr std::size_t kFunctions = 5;
constexpr std::size_t kLayerColumns = 42;
constexpr std::size_t kOperatorColumns = 30;
constexpr std::size_t kWideColumns = 90;

Table clipped_table(const Grid& grid, std::size_t name_columns = kWideColumns) {
  auto table = to_table(grid);
  for (auto& column : table.columns) column.most_columns = kWideColumns;
  table.columns.front().most_columns = name_columns;
  return table;
}

Table side_by_side(Table left, const Table& right) {
  if (left.rows.empty() || right.rows.empty()) return left.rows.empty() ? right : left;
  left.rows.resize(std::max(left.rows.size(), right.rows.size()));
  left.columns.emplace_back();
  for (std::size_t at = 0; auto& row : left.rows) {
    row.cells.resize(left.columns.size());
    if (at < right.rows.size())
      row.cells.insert(row.cells.end(), right.rows[at].cells.begin(), right.rows[at].cells.end());
    row.cells.resize(left.columns.size() + right.columns.size());
    ++at;
  }
  left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  return left;
}

/// Paths differ at their ends.
void keep_end(std::string& path) {
  for (auto cut = path.find('/'); display_width(path) > kLayerColumns && cut != std::string::npos;) {
    path.replace(0, cut, "…");
    cut = path.find('/', path.find('/') + 1);
  }
}

Table call_table(const record::Inference& inference) {
  if (inference.layers.empty() && inference.operators.empty()) {
    return clipped_table(call_grid("A call, by function", inference.phase.functions, inference, kHeaviest));
  }
  auto layers = folded(inference.layers);
  for (auto& layer : layers) keep_end(layer.name);
  return side_by_side(
      clipped_table(call_grid("A call, by layer", layers, inference, kHeaviest), kLayerColumns),
      clipped_table(call_grid("A call, by operator", inference.operators, inference, kHeaviest), kOperatorColumns));
}

Document profile_view(const record::Case& result, std::string_view of_what, const fs::path& folder) {
  const auto& profile = *result.profile;
  Paragraph lead{fmt::format("Profile{}, from one extra process", of_what)};
  for (const auto& line : profile_lead(profile, summarize(result))) {
    lead.text += fmt::format("\n  {}", line.text);
    lead.tone = std::max(lead.tone, line.tone);
  }
  if (profile.trace_file) {
    lead.text += fmt::format("\n  Trace for Perfetto: {}", (folder / *profile.trace_file).string());
  }
  Document document{std::move(lead)};
  for (const auto& table : {clipped_table(usage_grid(profile)), clipped_table(package_grid(profile, kPackages)),
                            clipped_table(function_grid(profile, kFunctions)),
                            profile.inference ? call_table(*profile.inference) : Table()}) {
    if (!table.rows.empty()) document.emplace_back(table);
  }
  return document;
}

}  // namespace

Document profiles_view(const record::Run& run, const fs::path& folder) {
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(run.cases, [](const record::Case& result) { return result.profile.has_value(); }));
  Document document;
  for (const auto& result : run.cases) {
    if (!result.profile) continue;
    if (count <= kMostScreens) {
      append(document, profile_view(result, run.cases.size() > 1 ? " of " + result.id : "", folder));
    } else if (const auto& failure = result.profile->failure) {
      document.emplace_back(Paragraph{fmt::format("The profile of {} failed {}", result.id, *failure), Tone::warning});
    }
  }
  if (count > kMostScreens) {
    document.emplace_back(
        Paragraph{fmt::format("The {} profiles are on the models' pages, each under its case.", count)});
  }
  return document;
}

}  // namespace wisdom::report
