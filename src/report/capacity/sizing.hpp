#pragma once

#include <string>
#include <utility>
#include <vector>

#include "html/page.hpp"
#include "sheets/sheet.hpp"
#include "wisdom/record/capacity_summary.hpp"

/// What the terminal, the page and the workbook of a capacity test share.
namespace wisdom::report {

struct SizedSplit {
  const record::Split* split = nullptr;
  std::string name;
  record::SplitSummary summary;
};

struct Sizing {
  const record::CapacityRun* run = nullptr;
  record::Objective objective;
  std::vector<SizedSplit> splits;
};

[[nodiscard]] Sizing size_up(const record::CapacityRun& run);

/// The model, its engine, the batching and the objective.
[[nodiscard]] std::vector<std::string> headline_parts(const Sizing& sizing);
/// What each split held and how sure that is, which is best, and then the notes and warnings.
[[nodiscard]] std::vector<Paragraph> conclusions(const Sizing& sizing);
/// "probably held"
[[nodiscard]] std::string finding_text(const record::TrialSummary& trial);

[[nodiscard]] Grid trial_grid(const SizedSplit& sized);
[[nodiscard]] Grid split_grid(const Sizing& sizing);

/// The words of those tables, and what they mean.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> capacity_terms();

[[nodiscard]] Page page_of(const Sizing& sizing);
[[nodiscard]] Book book_of(const Sizing& sizing);
[[nodiscard]] Sheet trials_sheet(const Sizing& sizing);
[[nodiscard]] std::string markdown_of(const Sizing& sizing);

}  // namespace wisdom::report
