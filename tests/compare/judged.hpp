#pragma once

#include "support/cases.hpp"
#include "wisdom/compare/comparison.hpp"

namespace wisdom::test {

/// Each case as a run of its own, the last against the others.
inline compare::CaseComparison judged(const std::vector<record::Case>& cases, const compare::Rules& rules = {}) {
  std::vector<record::Run> runs;
  runs.reserve(cases.size());
  for (const auto& result : cases) runs.push_back({.cases = {result}});
  return compare_runs(std::span(runs).first(runs.size() - 1), runs.back(), rules).cases.at(0);
}

/// The verdict and its first reason.
inline std::string said(const std::vector<record::Case>& cases, const compare::Rules& rules = {}) {
  const auto comparison = judged(cases, rules);
  return std::string(name_of(comparison.verdict)) +
         (comparison.reasons.empty() ? "" : ": " + comparison.reasons.front());
}

}  // namespace wisdom::test
