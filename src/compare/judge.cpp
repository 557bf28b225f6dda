#include "judge.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "wisdom/stats/shift.hpp"

namespace wisdom::compare {
namespace {

// Tests run on logarithms, where a slowdown is the same shift whatever the size of a figure.

stats::Values logs(stats::Values values) {
  // A stage may be reported as 0 ns.
  for (auto& value : values) value = std::log(std::max(value, 1.0));
  return values;
}

stats::Shift test(const Gated& figure, const Design& design) {
  const auto before = logs(pooled(figure.baselines));
  auto after = logs(figure.after);
  if (design.paired) {
    std::ranges::transform(after, before, after.begin(), std::minus());
    return stats::paired_shift(after, design.alpha);
  }
  auto shift = stats::unpaired_shift(before, after, design.alpha);
  if (!shift.interval) return shift;
  // The new run may have been as lucky, or as unlucky, as any baseline was.
  stats::Values offsets;
  for (const auto& run : figure.baselines) offsets.push_back(stats::median(logs(run)) - stats::median(before));
  shift.interval->low -= std::ranges::max(offsets);
  shift.interval->high -= std::ranges::min(offsets);
  return shift;
}

/// How many processes a side let the test reach `alpha` at all.
std::size_t fewest_processes(const Design& design, double alpha) {
  stats::Values values{1};
  while ((design.paired ? stats::paired_shift(values, alpha) : stats::unpaired_shift(values, values, alpha)).least_p >
         alpha) {
    values.push_back(static_cast<double>(values.size() + 1));
  }
  return values.size();
}

/// An interval narrows with the root of the count, and must come clear of no change or of twice the threshold.
std::string what_would_settle(const Gated& figure, const stats::Shift& shift, const Design& design) {
  const bool above = shift.estimate > std::log1p(figure.threshold);
  const double room = above ? shift.estimate : std::log1p(2 * figure.threshold) - shift.estimate;
  const double reach = above ? shift.estimate - shift.interval->low : shift.interval->high - shift.estimate;
  const double needed =
      static_cast<double>(figure.after.size()) * std::clamp(1.5 * std::pow(reach / room, 2), 1.5, 1000.0);
  return fmt::format(
      "about {:.0f} {}", std::ceil(needed / 5) * 5,
      design.paired ? "pairs would settle it" : "processes a side might settle it, and `ab` would sooner");
}

class Judge {
 public:
  Judge(const Design& design, std::size_t figures)
      : design_(design), strictest_(design.alpha / static_cast<double>(figures)) {
    if (design.probe_before.empty() || design.probe_after.empty()) return;
    drift_ = stats::unpaired_shift(logs(design.probe_before), logs(design.probe_after), design.alpha);
  }

  Judged operator()(const Gated& figure, const stats::Shift& shift, double p) const {
    const double before = figure.shown.before;
    Change change{.medians = figure.shown,
                  .quantity = figure.quantity,
                  .threshold = figure.threshold,
                  .estimate = std::expm1(shift.estimate),
                  .p = p};
    if (!shift.interval || shift.least_p > strictest_) {
      return {change, fmt::format("too few processes for a test: it takes {} {}", fewest_processes(design_, strictest_),
                                  design_.paired ? "pairs" : "on each side")};
    }
    const auto [low, high] = change.interval.emplace(std::expm1(shift.interval->low), std::expm1(shift.interval->high));
    const auto doubt = [&](const std::string& cause) -> Judged {
      return {change, fmt::format("{} {}, {}", figure.shown.name, format_change(change.estimate), cause)};
    };
    const auto drift = figure.quantity == metrics::Quantity::time && drift_.interval
                           ? drift_
                           : stats::Shift{.interval = stats::Interval()};

    if (p <= design_.alpha && change.estimate > figure.threshold && change.estimate * before > figure.floor) {
      if (figure.baselines.size() > 1 && low <= 0)
        return doubt("but the baseline runs differ by as much; `ab` would settle it");
      if (shift.estimate - drift.estimate <= std::log1p(figure.threshold)) return doubt(drifted());
      change.verdict = Verdict::regression;
    } else if (high < 2 * figure.threshold || high * before < figure.floor) {
      const double hidden = std::expm1(shift.estimate - drift.estimate);
      if (drift.interval->high < 0 && hidden > 2 * figure.threshold && hidden * before > figure.floor)
        return doubt(drifted());
      change.verdict = Verdict::pass;
    } else {
      return doubt(fmt::format("but may be {} to {}; {}", format_change(low), format_change(high),
                               what_would_settle(figure, shift, design_)));
    }
    return {change};
  }

 private:
  std::string drifted() const {
    return fmt::format(
        "but the machine's own speed may explain that: the drift probe moved by {} ({} to {}); `ab` would settle it",
        format_change(std::expm1(drift_.estimate)), format_change(std::expm1(drift_.interval->low)),
        format_change(std::expm1(drift_.interval->high)));
  }

  const Design& design_;
  double strictest_;  ///< What Holm's rule asks of the smallest p.
  stats::Shift drift_;
};

}  // namespace

stats::Values pooled(const std::vector<stats::Values>& runs) {
  stats::Values all;
  for (const auto& run : runs) all.insert(all.end(), run.begin(), run.end());
  return all;
}

std::vector<Judged> judge(std::span<const Gated> figures, const Design& design) {
  std::vector<stats::Shift> shifts;
  stats::Values p_values;
  for (const auto& figure : figures) p_values.push_back(shifts.emplace_back(test(figure, design)).p);
  p_values = stats::holm(p_values);
  const Judge decide(design, figures.size());
  std::vector<Judged> judged;
  judged.reserve(figures.size());
  for (std::size_t at = 0; at < figures.size(); ++at) judged.push_back(decide(figures[at], shifts[at], p_values[at]));
  return judged;
}

std::string format_change(double share) {
  const double percent = std::abs(100 * share);
  return fmt::format("{}{:.{}f}%", share < 0 && percent >= 0.05 ? "−" : "+", percent, percent < 9.95 ? 1 : 0);
}

}  // namespace wisdom::compare
