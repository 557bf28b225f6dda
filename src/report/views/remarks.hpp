#pragma once

#include <span>
#include <string>
#include <vector>

#include "wisdom/analysis/analyzed_run.hpp"
#include "wisdom/report/table.hpp"

/// The warnings and notes of several cases, each said once.
namespace wisdom::report {

struct Remark {
  std::string text;
  bool is_warning = false;
  std::vector<std::size_t> cases;  ///< Empty if all have it.
};

/// One case's texts.
struct Remarks {
  std::string name;
  std::vector<std::string> warnings, notes;
};

/// Warnings first. One that all cases have but for its numbers is said once, with the first case's.
[[nodiscard]] std::vector<Remark> gather_remarks(std::span<const Remarks> cases);
/// The places are those of its entries, and "all" is all that are ok.
[[nodiscard]] std::vector<Remark> gather_remarks(const analysis::AnalyzedRun& analyzed);

/// The columns are "kind", "what" and "cases".
[[nodiscard]] Table remarks_table(const analysis::AnalyzedRun& analyzed, std::size_t most);

}  // namespace wisdom::report
