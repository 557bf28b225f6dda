#include <algorithm>
#include <array>
#include <fstream>

#include "wisdom/record/file.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/suite/owned_files.hpp"

namespace wisdom::suite {
namespace {

constexpr std::array kReports{"report.html",        "report.xlsx",        "report.md",           "report-summary.csv",
                              "report-cases.csv",   "report-load.csv",    "report-failures.csv", "report-sentences.csv",
                              "report-machine.csv", "report-samples.csv", "report-terms.csv",    "report-capacity.csv",
                              "report-trials.csv"};
constexpr std::array kComparisons{"comparison.html", "comparison.json", "comparison.md", "comparison.xml"};

bool starts_as_ours(const fs::path& folder, const char* name, std::string_view mark) {
  if (!is_plain_file(folder, name)) return false;
  std::string start(2000, '\0');
  std::ifstream(folder / name).read(start.data(), std::ssize(start));
  return start.find(mark) != std::string::npos;
}

/// Of a capacity test's, an empty run.
std::optional<record::Run> valid_record(const fs::path& folder) try {
  if (!is_plain_file(folder, record::kFileName)) return std::nullopt;
  auto either = record::read_either(folder, record::Partial::allowed);
  auto* run = std::get_if<record::Run>(&either);
  return run != nullptr ? std::move(*run) : record::Run();
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

std::vector<fs::path> unlisted_files(const fs::path& folder, const record::Run* resident) {
  constexpr std::string_view kTitleEnd = " · wisdom-bench</title>";
  std::vector<fs::path> names;
  const auto read = resident == nullptr ? valid_record(folder) : std::nullopt;
  const auto* run = read ? &*read : resident;
  if (run != nullptr || starts_as_ours(folder, "report.html", kTitleEnd) ||
      starts_as_ours(folder, "report.md", "#### wisdom-bench"))
    names.assign(kReports.begin(), kReports.end());
  if (!starts_as_ours(folder, "report.md", "#### ")) std::erase(names, "report.md");
  if (starts_as_ours(folder, "comparison.html", kTitleEnd))
    names.insert(names.end(), kComparisons.begin(), kComparisons.end());
  if (run != nullptr || record::is_unfinished(folder)) {
    for (const auto& name : names_like(folder / "logs", "*-case-????????????????.log")) names.push_back("logs" / name);
    for (const auto& name : names_like(folder / "traces", "*-case-????????????????.json"))
      names.push_back("traces" / name);
  }
  if (run == nullptr) return names;
  names.emplace_back(record::kFileName);
  if (std::ranges::any_of(run->cases, [](const auto& result) { return failed_unexpectedly(result) && result.source; }))
    names.emplace_back("failed.json");
  const auto models = by_model(*run);
  for (std::size_t at = 0; models.size() > 1 && at < models.size(); ++at) {
    for (const char* name : {"run.json", "report.html", "report.xlsx"})
      names.push_back(fs::path("models") / models[at].folder / name);
  }
  return names;
}

}  // namespace wisdom::suite
