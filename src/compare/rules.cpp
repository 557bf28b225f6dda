#include "wisdom/compare/rules.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "differences.hpp"
#include "flag_names.hpp"
#include "wisdom/compare/budget.hpp"
#include "wisdom/core/suggestion.hpp"

namespace wisdom::compare {

void check(const Rules& rules) {
  std::ignore = parse_thresholds(rules.thresholds);
  std::ignore = parse_budgets(rules.budgets);
  for (const auto& name : rules.accepted) {
    if (std::ranges::count(aspect_names(), name) > 0) continue;
    throw bad_value("--accept", name, choose_from(name, aspect_names()));
  }
}

double parse_min_agreement(std::string_view text) {
  const auto share = parse_percentage(text);
  if (!share || *share > (text.ends_with('%') ? 1 : 0.01))
    throw bad_value("--min-agreement", text, "Give a number above 0 and at most 1, such as 0.99.");
  return text.ends_with('%') ? *share : std::stod(std::string(text));
}

Thresholds parse_thresholds(std::span<const std::string> texts) {
  Thresholds thresholds;
  std::optional<double> overall;
  for (const std::string_view text : texts) {
    const auto equals = text.find('=');
    const auto share = parse_percentage(text.substr(equals + 1));
    // "0.05" may mean 5% or 0.05%.
    if (!share || (!text.ends_with('%') && *share < 0.01)) {
      throw bad_value("--threshold", text,
                      "Give a percentage above zero, such as 10% for every figure or load=20% for one.");
    }
    const auto name = text.substr(0, equals);
    if (equals == std::string_view::npos) {
      overall = share;
    } else if (name == kEachSentence) {
      thresholds[std::string(name)] = *share;
    } else if (const auto& metric = metric_named(name, "--threshold"); metric.inverse.empty()) {
      thresholds[std::string(metric.key)] = *share;
    } else {
      if (*share >= 1) throw bad_value("--threshold", text, "A rate falls by less than 100%.");
      thresholds[std::string(metric.inverse)] = *share / (1 - *share);
    }
  }
  for (const auto* metric : metrics::gated_metrics()) {
    if (metric->default_threshold) thresholds.emplace(metric->key, overall.value_or(*metric->default_threshold));
  }
  return thresholds;
}

}  // namespace wisdom::compare
