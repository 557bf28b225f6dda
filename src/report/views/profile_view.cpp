#include "wisdom/report/views/profile_view.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "views/phrases.hpp"
#include "views/profile_tables.hpp"
#include "wisdom/analysis/case_names.hpp"
#include "wisdom/analysis/profile.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::size_t kMostScreens = 4;
/// So that a profile fits one screen. The page has more.
constexpr std::size_t kCallFunctions = 10, kLayers = 5, kOperators = 3;
constexpr std::size_t kPackages = 4;
constexpr std::size_t kFunctions = 5;
constexpr std::size_t kLayerColumns = 54;
constexpr std::size_t kWideColumns = 90;

Table clipped_table(Table table) {
  for (auto& column : table.columns) column.most_columns = kWideColumns;
  return table;
}

/// Paths differ at their ends.
void keep_end(std::string& path) {
  for (auto cut = path.find('/'); display_width(path) > kLayerColumns && cut != std::string::npos;) {
    path.replace(0, cut, "…");
    cut = path.find('/', path.find('/') + 1);
  }
}

std::vector<Table> call_tables(const record::Inference& inference) {
  if (inference.layers.empty() && inference.operators.empty())
    return {call_table("A call, by function", inference.phase.functions, inference, kCallFunctions)};
  auto layers = merge_numbered(inference.layers);
  for (auto& layer : layers) keep_end(layer.name);
  return {call_table("A call, by layer", layers, inference, kLayers),
          call_table("A call, by operator", inference.operators, inference, kOperators)};
}

Document profile_view(const record::Case& result, std::string_view of_what, const fs::path& folder) {
  const auto& profile = *result.profile;
  Paragraph opening{fmt::format("Profile{}, from one extra process", of_what)};
  for (const auto& line : profile_key_points(profile, metrics::summarize(result))) {
    opening.text += fmt::format("\n  {}", line.text);
    opening.tone = std::max(opening.tone, line.tone);
  }
  if (profile.trace_file) {
    opening.text += fmt::format("\n  Trace for Perfetto: {}", (folder / *profile.trace_file).string());
  }
  Document document{std::move(opening)};
  std::vector tables{usage_table(profile), package_table(profile, kPackages), function_table(profile, kFunctions)};
  if (profile.inference) std::ranges::move(call_tables(*profile.inference), std::back_inserter(tables));
  for (auto& table : tables) {
    if (!table.rows.empty()) document.emplace_back(clipped_table(std::move(table)));
  }
  return document;
}

}  // namespace

Document profiles_view(const record::Run& run, const fs::path& folder) {
  const auto names = analysis::CaseNames::of(run.cases);
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(run.cases, [](const record::Case& result) { return result.profile.has_value(); }));
  Document document;
  for (const auto& result : run.cases) {
    if (!result.profile) continue;
    if (count <= kMostScreens) {
      append(document, profile_view(result, run.cases.size() > 1 ? " of " + names(result.id) : "", folder));
    } else if (const auto& failure = result.profile->failure) {
      document.emplace_back(
          Paragraph{fmt::format("The profile of {} failed {}", names(result.id), *failure), Tone::warning});
    }
  }
  if (count > kMostScreens) {
    document.emplace_back(
        Paragraph{fmt::format("The {} profiles are on the models' pages, each under its case.", count)});
  }
  return document;
}

}  // namespace wisdom::report
