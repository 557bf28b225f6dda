#pragma once

#include <memory>

#include "wisdom/compare/history.hpp"

/// Stored runs, cut down to what their history needs.
namespace wisdom::compare {

/// An ok case of one run.
struct Reading {
  std::size_t run = 0;
  std::shared_ptr<const record::Case> description;  ///< Without its samples, and shared by all that are equal.
  std::string conditions;                           ///< Readings that differ in these cannot be compared.
  std::string host;
  std::map<const metrics::Metric*, double> figures;
  std::optional<double> steadied;  ///< The latency in readings of the yardstick.
  std::optional<double> yardstick, probe;
  int yardstick_version = 0;
  bool counts_descendants = false;  ///< In its memory.
};

struct CaseReadings {
  std::string id;
  std::vector<Reading> readings;  ///< The oldest first.
  bool fails = false;             ///< In the latest run that has it.
};

/// Fills in the history's runs.
[[nodiscard]] std::vector<CaseReadings> read_series(std::span<const std::string> names, const RunSource& source,
                                                    const metrics::Metrics& figures, History& history);

}  // namespace wisdom::compare
