#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "survey.hpp"

namespace wisdom::report {

/// A figure that cases are ranked by.
struct Measure {
  std::string_view name;
  std::string_view gate_name;  ///< As `compare` knows it.
  std::string_view meaning;
  Unit sheet_unit;  ///< One for a whole column.
  Unit (*unit_for)(double value) = nullptr;
  std::function<std::optional<stats::Estimate>(const record::Summary& summary)> of;
  bool more_is_better = false;
  const record::Metric* metric = nullptr;  ///< For a figure of generation or a score.

  /// An output's length is neither good nor bad.
  [[nodiscard]] bool is_ranked() const { return metric == nullptr || metric->scale != record::Scale::length; }
  /// "median", "mean" or "score"
  [[nodiscard]] std::string_view statistic() const;

  /// Empty for a case that isn't ok, whatever samples it holds.
  [[nodiscard]] std::optional<stats::Estimate> value(const Entry& entry) const;
  [[nodiscard]] std::string text(double value) const;
  /// "load (ms)"
  [[nodiscard]] std::string header() const;
};

extern const Measure kLatency, kRate, kLoad, kFirstAnswer, kMemory, kDeviceMemory;

/// Those that every case has, and each figure of generation, score and GPU memory that one of the entries has.
[[nodiscard]] std::vector<const Measure*> measures_of(std::span<const Entry* const> entries);
[[nodiscard]] std::vector<const Measure*> measures_of(const Survey& survey);

/// A figure against the baseline's.
struct Movement {
  std::optional<double> share;  ///< 0.1 is 10% more.
  Paragraph verdict;            ///< Or why there is no share.

  /// "+31% ▲ regression"
  [[nodiscard]] Paragraph line() const;
};

/// For an ok case that has the figure, in a survey with a baseline.
[[nodiscard]] Movement movement(const Entry& entry, const Measure& measure);

/// "starting the process and loading its libraries"
[[nodiscard]] std::string_view meaning_of(protocol::Stage stage);

/// "sentence", or "input" for a model that takes tensors.
[[nodiscard]] std::string_view input_noun(const record::Case& result);

inline constexpr std::string_view kIntervalMeaning =
    "Each figure is the median over fresh processes. Its 95% interval says where that median would lie with many more "
    "of them, on the machine as it was then.";

}  // namespace wisdom::report
