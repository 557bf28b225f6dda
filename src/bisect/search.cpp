#include "wisdom/bisect/search.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include <fmt/format.h>

#include "wisdom/stats/many_tests.hpp"
#include "wisdom/stats/shift.hpp"

namespace wisdom::bisect {
namespace {

using compare::Rise;
using stats::Shift;

/// For each side of one step. Five pairs that agree reach it. A wrong turn only costs time: the confirmation finds it.
constexpr double kStepAlpha = 0.032;
/// A confirmed step with so much of a stretch's rise leaves nothing to look for.
constexpr double kNearlyAll = 0.8;
/// Of the whole slowdown, less than this is not followed up.
constexpr double kLeastPart = 0.2;
constexpr int kMostSearches = 4;
/// With fewer, the gate could give no verdict on the same pairs.
constexpr std::size_t kPairsToConfirm = 11;

double width(const stats::Interval& interval) { return interval.high - interval.low; }

/// Whether it is clearly nearer to nothing or to `whole`, or clearly between them.
bool is_placed(const Shift& shift, double whole) {
  const auto& interval = shift.interval;
  return interval && (interval->high < whole / 2 || interval->low > whole / 2 || width(*interval) < whole / 3);
}

class Search {
 public:
  Search(compare::Bisection& bisection, const Measure& measure) : bisection_(bisection), measure_(measure) {}

  void run(const stats::Values& ends) {
    const auto whole = keep({.to = bisection_.commits.size() - 1}, ends);
    least_ = kLeastPart * std::log1p(whole.change);
    std::deque open{whole};
    for (int searches = 0; searches < kMostSearches && !open.empty(); ++searches) {
      std::ranges::copy(explain(open.front()), std::back_inserter(open));
      open.pop_front();
    }
    auto& steps = bisection_.steps;
    steps.insert(steps.end(), open.begin(), open.end());
    if (steps.empty()) steps.push_back(whole);
    std::ranges::sort(steps, {}, &Rise::from);
  }

 private:
  /// Looks for one step in a stretch. Returns the parts beside it that have risen too.
  std::vector<Rise> explain(const Rise& stretch) {
    const double whole = std::log1p(stretch.change);
    const auto [before, after] = narrow(stretch.from, stretch.to, whole);
    const auto step = confirm(before, after, whole);
    if (step && std::log1p(step->change) >= kNearlyAll * whole) {
      bisection_.steps.push_back(*step);
      return {};
    }
    std::vector<Rise> parts;
    for (const auto& [from, to] : {std::pair(stretch.from, before), std::pair(after, stretch.to)}) {
      if (const auto part = from < to ? confirm(from, to, whole) : std::nullopt) parts.push_back(*part);
    }
    // One that has under half of it is not the answer, though the rest is too slight to show anywhere.
    if (step && (!parts.empty() || std::log1p(step->change) >= whole / 2)) {
      bisection_.steps.push_back(*step);
    } else if (parts.empty() && stretch.from + 1 < stretch.to) {
      bisection_.steps.push_back(stretch);
    }
    return parts;
  }

  /// The neighbours between which the figure crosses half of its rise. Each commit is held against the first.
  std::pair<std::size_t, std::size_t> narrow(std::size_t first, std::size_t last, double whole) {
    auto good = first;
    auto bad = last;
    const auto is_enough = [&](const stats::Values& ratios) {
      return is_placed(stats::paired_shift(ratios, kStepAlpha), whole);
    };
    while (const auto middle = middle_of(good, bad)) {
      const Trial trial{Trial::Kind::step, first, *middle};
      const auto result = measure_(trial, is_enough);
      if (const auto* cause = std::get_if<std::string>(&result)) {
        bisection_.skipped[*middle] = *cause;
        continue;
      }
      (std::log1p(keep(trial, std::get<stats::Values>(result)).change) < whole / 2 ? good : bad) = *middle;
    }
    return {good, bad};
  }

  /// Broken commits come in runs, so it keeps away from them as it does from the ends.
  [[nodiscard]] std::optional<std::size_t> middle_of(std::size_t good, std::size_t bad) const {
    std::optional<std::size_t> middle;
    std::size_t widest = 1;
    for (auto start = good, end = good + 1; end <= bad; ++end) {
      if (end < bad && !bisection_.skipped.contains(end)) continue;
      if (end - start > widest) middle = start + (widest = end - start) / 2;
      start = end;
    }
    return middle;
  }

  /// In fresh pairs. Empty unless it has clearly risen, and by enough to matter.
  std::optional<Rise> confirm(std::size_t from, std::size_t to, double whole) {
    const Trial trial{Trial::Kind::confirmation, from, to};
    const auto result = measure_(trial, [&](const stats::Values& ratios) {
      const auto interval = stats::paired_shift(ratios, strict_alpha_).interval;
      return interval && (interval->high < least_ ||
                          (ratios.size() >= kPairsToConfirm && interval->low > 0 && width(*interval) < whole / 2));
    });
    if (const auto* cause = std::get_if<std::string>(&result)) {
      bisection_.warnings.push_back(
          fmt::format("{:.12} ran at first, and then failed: {}", bisection_.commits[to].hash, *cause));
      return std::nullopt;
    }
    const auto rise = keep(trial, std::get<stats::Values>(result));
    return rise.interval.low > 0 && std::log1p(rise.change) > least_ ? std::optional(rise) : std::nullopt;
  }

  /// With the strictest interval that so many pairs give.
  Rise keep(const Trial& trial, const stats::Values& ratios) {
    auto shift = stats::paired_shift(ratios, trial.kind == Trial::Kind::step ? kStepAlpha : strict_alpha_);
    if (!shift.interval) shift.interval = {std::ranges::min(ratios), std::ranges::max(ratios)};
    return bisection_.measured.emplace_back(Rise{trial.from,
                                                 trial.to,
                                                 std::expm1(shift.estimate),
                                                 {std::expm1(shift.interval->low), std::expm1(shift.interval->high)},
                                                 ratios.size()});
  }

  compare::Bisection& bisection_;
  const Measure& measure_;
  double least_ = 0;
  double strict_alpha_ = compare::kAlpha / stats::looks_worth(kFirstLook, kLastLook, compare::kAlpha);
};

}  // namespace

void search(compare::Bisection& bisection, const stats::Values& ends, const Measure& measure) {
  Search(bisection, measure).run(ends);
}

}  // namespace wisdom::bisect
