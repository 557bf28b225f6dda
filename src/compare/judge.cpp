#include "judge.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "wisdom/stats/many_tests.hpp"
#include "wisdom/stats/shift.hpp"
#include "wisdom/stats/student.hpp"

namespace wisdom::compare {
namespace {

using stats::logs;

/// The share of trials that may miss a change which is called detectable.
constexpr double kMissedShare = 0.2;
/// About how many pairs `ab` takes for a verdict.
constexpr double kUsualPairs = 12;

stats::Shift test(const Gated& figure, double alpha) {
  if (!figure.log_ratios.empty()) return stats::paired_shift(figure.log_ratios, alpha);
  const auto before = logs(pooled(figure.baselines));
  auto shift = stats::unpaired_shift(before, logs(figure.after), alpha);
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
double processes_to_settle(const Gated& figure, const stats::Shift& shift) {
  const bool above = shift.estimate > std::log1p(figure.threshold);
  const double room = above ? shift.estimate : std::log1p(2 * figure.threshold) - shift.estimate;
  const double reach = above ? shift.estimate - shift.interval->low : shift.interval->high - shift.estimate;
  const double needed =
      static_cast<double>(figure.after.size()) * std::clamp(1.5 * std::pow(reach / room, 2), 1.5, 1000.0);
  return std::ceil(needed / 5) * 5;
}

double half_width(const stats::Interval& interval) { return (interval.high - interval.low) / 2; }

class Judge {
 public:
  Judge(const Design& design, std::size_t figures)
      : design_(design), figures_(static_cast<double>(figures)), strictest_(design.alpha / figures_) {
    if (design.probe_before.empty() || design.probe_after.empty()) return;
    drift_ = stats::unpaired_shift(logs(design.probe_before), logs(design.probe_after), design.alpha);
  }

  Judged operator()(const Gated& figure, const stats::Shift& shift, double p) const {
    const double before = figure.shown.before;
    Judged judged{{.medians = figure.shown,
                   .quantity = figure.quantity,
                   .threshold = figure.threshold,
                   .estimate = std::expm1(shift.estimate),
                   .p = p}};
    auto& change = judged.change;
    const bool matters = change.estimate > figure.threshold && change.estimate * before > figure.floor;
    if (!shift.interval || (shift.least_p > strictest_ && (matters || !design_.sequential))) {
      const auto fewest = fewest_processes(design_, strictest_);
      judged.doubt = fmt::format("too few processes for a test: it takes {} {}{}", fewest,
                                 design_.paired ? "pairs" : "on each side", time_for(static_cast<double>(fewest)));
      return judged;
    }
    const auto [low, high] = change.interval.emplace(std::expm1(shift.interval->low), std::expm1(shift.interval->high));
    change.detectable = detectable(figure, shift);
    const auto doubt = [&](const std::string& cause) {
      judged.doubt = fmt::format("{} {}, {}", figure.shown.name, format_change(change.estimate), cause);
      return judged;
    };
    const auto drift = figure.quantity == metrics::Quantity::time && drift_.interval && !figure.yardstick_change
                           ? drift_
                           : stats::Shift{.interval = stats::Interval()};
    const double without_machine = shift.estimate - machine_part(figure);

    if (p <= design_.alpha && matters) {
      judged.suspicion = std::min(p, figures_ * sharp_p(figure));
      if (figure.baselines.size() > 1 && low <= 0) return doubt("but the baseline runs differ by as much" + use_ab());
      if (shift.estimate - drift.estimate <= std::log1p(figure.threshold)) return doubt(drifted());
      if (without_machine <= std::log1p(figure.threshold)) return doubt(yardstick_moved());
      if (judged.suspicion > design_.suite.cutoff)
        return doubt(fmt::format("but among {} cases chance alone may give that{}", design_.suite.cases, use_ab()));
      change.verdict = Verdict::regression;
    } else if (high < 2 * figure.threshold || high * before < figure.floor) {
      const auto is_too_much = [&](double hidden_shift) {
        const double hidden = std::expm1(hidden_shift);
        return hidden > 2 * figure.threshold && hidden * before > figure.floor;
      };
      if (drift.interval->high < 0 && is_too_much(shift.estimate - drift.estimate)) return doubt(drifted());
      if (without_machine > shift.estimate && is_too_much(without_machine)) return doubt(yardstick_moved());
      change.verdict = Verdict::pass;
    } else {
      const double needed = processes_to_settle(figure, shift);
      return doubt(fmt::format("but may be {} to {}; about {:.0f} {} settle it{}{}", format_change(low),
                               format_change(high), needed, design_.paired ? "pairs would" : "processes a side might",
                               time_for(needed), design_.paired ? "" : ", and `ab` would sooner"));
    }
    return judged;
  }

 private:
  /// An estimate must pass the threshold, the floor and its own noise, and falls short of the truth by chance.
  double detectable(const Gated& figure, const stats::Shift& shift) const {
    const double usual = half_width(test(figure, kMissedShare).interval.value_or(*shift.interval));
    double noise = half_width(test(figure, strictest_).interval.value_or(*shift.interval));
    if (design_.suite.cases > 1) noise = std::max(noise, noise_in_suite(figure));
    const double least = std::max(figure.threshold, figure.floor / std::max(figure.shown.before, 1.0));
    return std::expm1(std::max(noise, std::log1p(least)) + usual);
  }

  /// The shift at which one case by itself would stand out from a suite.
  double noise_in_suite(const Gated& figure) const {
    const auto before = logs(pooled(figure.baselines));
    const auto after = logs(figure.after);
    const double now = stats::median(after) - stats::median(before);
    stats::Interval shift{0, 20};
    while (shift.high - shift.low > 1e-3) {
      const double middle = (shift.low + shift.high) / 2;
      auto shifted = after;
      for (auto& value : shifted) value += middle - now;
      const double p = stats::student_p(before, shifted) * static_cast<double>(design_.suite.cases);
      (p > strictest_ ? shift.low : shift.high) = middle;
    }
    return shift.high;
  }

  std::string time_for(double processes) const {
    const double time = processes * design_.sample_ns;
    return time > 0 ? fmt::format(", in about {}", format_roughly(std::max(time, 1e9))) : "";
  }

  std::string use_ab() const { return "; `ab` would settle it" + time_for(kUsualPairs); }

  std::string drifted() const {
    return fmt::format("but the machine's own speed may explain that: the drift probe moved by {} ({} to {}){}",
                       format_change(std::expm1(drift_.estimate)), format_change(std::expm1(drift_.interval->low)),
                       format_change(std::expm1(drift_.interval->high)), use_ab());
  }

  /// Of the figure's shift, what may be the machine's and has not been taken out.
  [[nodiscard]] double machine_part(const Gated& figure) const {
    if (figure.quantity != metrics::Quantity::time) return 0;
    return design_.machine_shift - (figure.yardstick_change ? design_.yardstick_shift : 0);
  }

  std::string yardstick_moved() const {
    return fmt::format("but the machine's own speed changed too: the yardstick's time moved by {}{}",
                       format_change(std::expm1(design_.yardstick_shift)), use_ab());
  }

  const Design& design_;
  double figures_;
  double strictest_;  ///< What Holm's rule asks of the smallest p.
  stats::Shift drift_;
};

}  // namespace

stats::Values pooled(const std::vector<stats::Values>& runs) {
  stats::Values all;
  for (const auto& run : runs) all.insert(all.end(), run.begin(), run.end());
  return all;
}

double sharp_p(const Gated& figure) {
  return figure.log_ratios.empty() ? stats::student_p(logs(pooled(figure.baselines)), logs(figure.after))
                                   : stats::student_p(figure.log_ratios);
}

std::vector<Judged> judge(std::span<const Gated> figures, const Design& design) {
  std::vector<stats::Shift> shifts;
  stats::Values p_values;
  for (const auto& figure : figures) p_values.push_back(shifts.emplace_back(test(figure, design.alpha)).p);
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
