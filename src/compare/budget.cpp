#include "wisdom/compare/budget.hpp"

#include <fmt/format.h>

namespace wisdom::compare {

std::vector<Budget> parse_budgets(std::span<const std::string> texts) {
  std::vector<Budget> budgets;
  for (const std::string_view text : texts) {
    const auto refusal = [&] {
      return Error(Fault::input, fmt::format("--budget cannot be \"{}\"", text),
                   "Give a figure and a limit with its unit, such as load=800ms, latency=40ms or memory=1.5GB.");
    };
    const auto equals = text.find('=');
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
  for (const auto& [figure, limit] : budgets) {
    const auto estimate = stats::estimate(figure->values(result));
    if (!estimate && !result.failure) {
      sentences.push_back(fmt::format("{} has a budget, but this engine gives no such figure", figure->name));
    } else if (estimate && estimate->median > limit) {
      sentences.push_back(fmt::format("{} is {}, over its budget of {}", figure->name,
                                      format(figure->quantity, estimate->median), format(figure->quantity, limit)));
    }
  }
  return sentences;
}

}  // namespace wisdom::compare
