#include "wisdom/compare/budget.hpp"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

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

}  // namespace

std::vector<Budget> parse_budgets(std::span<const std::string> texts) {
  std::vector<Budget> budgets;
  for (const std::string_view text : texts) {
    const auto refusal = [&] {
      return bad_value("--budget", text,
                       "Give a figure and a limit with its unit, such as load=800ms, latency=40ms or memory=1.5GB; "
                       "or the fewest tokens_per_second=50.");
    };
    const auto equals = text.find('=');
    if (names_token_rate(text.substr(0, equals))) {
      const auto rate = parse_rate(text.substr(equals + 1));
      if (!rate) throw refusal();
      budgets.push_back({&figure_named(kTokenRate, "--budget"), *rate, true});
      continue;
    }
    // A bare number would be seconds, and "load=800" would then never fail.
    if (equals == std::string_view::npos || std::isalpha(static_cast<unsigned char>(text.back())) == 0) throw refusal();
    const auto& figure = figure_named(text.substr(0, equals), "--budget");
    const auto duration = parse_duration(text.substr(equals + 1));
    const auto limit = figure.quantity == Quantity::size ? parse_bytes(text.substr(equals + 1))
                       : duration                        ? std::optional<double>(duration->count())
                                                         : std::nullopt;
    if (!limit) throw refusal();
    budgets.push_back({&figure, *limit});
  }
  return budgets;
}

std::vector<std::string> exceeded(const record::Case& result, std::span<const Budget> budgets) {
  std::vector<std::string> sentences;
  for (const auto& [figure, limit, least_rate] : budgets) {
    auto values = figure->values(result);
    for (auto& value : values) value = least_rate ? 1e9 / value : value;
    const auto estimate = stats::estimate(std::move(values));
    if (!estimate && !result.failure) {
      sentences.push_back(
          fmt::format("{} has a budget, but this engine gives no such figure", least_rate ? kTokenRate : figure->name));
    } else if (estimate && least_rate && estimate->median < limit) {
      sentences.push_back(fmt::format("{} is {:.2f}, under its budget of {}", kTokenRate, estimate->median, limit));
    } else if (estimate && !least_rate && estimate->median > limit) {
      sentences.push_back(fmt::format("{} is {}, over its budget of {}", figure->name,
                                      format(figure->quantity, estimate->median), format(figure->quantity, limit)));
    }
  }
  return sentences;
}

}  // namespace wisdom::compare
