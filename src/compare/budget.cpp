#include "wisdom/compare/budget.hpp"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "flag_names.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::compare {
namespace {

/// "50" or "50/s"
std::optional<double> parse_rate(std::string_view text) {
  if (text.ends_with("/s")) text.remove_suffix(2);
  double rate = 0;
  const auto* end = std::to_address(text.end());
  const bool whole = std::from_chars(std::to_address(text.begin()), end, rate).ptr == end;
  return whole && rate > 0 && std::isfinite(rate) ? std::optional(rate) : std::nullopt;
}

/// A time or a size needs its unit: a bare number would be seconds, and "load=800" would then never fail.
std::optional<double> parse_limit(std::string_view text, const metrics::Metric& metric) {
  if (!metric.inverse.empty()) return parse_rate(text);
  if (text.empty() || std::isalpha(static_cast<unsigned char>(text.back())) == 0) return std::nullopt;
  if (metric.quantity == metrics::Quantity::size) return parse_bytes(text);
  const auto duration = parse_duration(text);
  return duration ? std::optional(metrics::in_ns(*duration)) : std::nullopt;
}

std::string why_absent(const metrics::Metric& metric, const record::Case& result) {
  if (&metric == &metrics::kFirstCall) return "it takes inputs for two different calls, which don't overlap";
  const auto calls = metrics::timed_calls(result);
  if (calls == 0 || calls >= metric.fewest_calls)
    return "the record has no such figure: its worker, its task or its version gives none";
  const auto in_each_pass = metrics::calls_in_pass(result) * result.processes.size();
  return fmt::format("it takes {} timed calls, and the case has {}; --repeats {} gives enough", metric.fewest_calls,
                     calls, (metric.fewest_calls + in_each_pass - 1) / in_each_pass);
}

}  // namespace

std::vector<Budget> parse_budgets(std::span<const std::string> texts) {
  std::vector<Budget> budgets;
  for (const std::string_view text : texts) {
    const auto equals = text.find('=');
    const auto* metric = equals == std::string_view::npos ? nullptr : &metric_named(text.substr(0, equals), "--budget");
    const auto limit = metric == nullptr ? std::nullopt : parse_limit(text.substr(equals + 1), *metric);
    if (!limit) {
      throw bad_value("--budget", text,
                      "Give a figure and a limit with its unit, such as load=800ms, latency=40ms or memory=1.5GB; "
                      "or the fewest tokens_per_second=50.");
    }
    budgets.push_back({metric, *limit});
  }
  return budgets;
}

std::vector<std::string> exceeded(const record::Case& result, std::span<const Budget> budgets) {
  std::vector<std::string> sentences;
  for (const auto& [metric, limit] : budgets) {
    const auto estimate = metric->estimate(result);
    const bool least = metric->direction == metrics::Direction::more_is_better;
    if (!estimate && !result.failure) {
      sentences.push_back(fmt::format("{} has a budget, but {}", metric->key, why_absent(*metric, result)));
    } else if (estimate && least && estimate->median < limit) {
      sentences.push_back(fmt::format("{} is {:.2f}, under its budget of {}", metric->key, estimate->median, limit));
    } else if (estimate && !least && estimate->median > limit) {
      sentences.push_back(fmt::format("{} is {}, over its budget of {}", metric->key, metric->text(estimate->median),
                                      metric->text(limit)));
    }
  }
  return sentences;
}

}  // namespace wisdom::compare
