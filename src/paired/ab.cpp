#include "wisdom/paired/ab.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "wisdom/compare/comparison.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/paired/turns.hpp"
#include "wisdom/stats/many_tests.hpp"

namespace wisdom::paired {
namespace {

using runner::Measurement;

/// Fewer pairs can give no verdict that leaves room for a later look.
constexpr int kFirstLook = 8;
constexpr int kMostPairs = 200;
/// A rank test needs its count of pairs, however exact each is, so none is lengthened until fewer than these fit.
constexpr int kPairsInTime = 16;
/// That a guarded figure takes for a test of its own.
constexpr int kPairsForGuard = 12;

/// A median of so many is proof against one disturbed process.
constexpr std::size_t kProfileRounds = 3;
/// Python is sampled, and a difference takes more samples than a ranking does.
constexpr std::size_t kProfiledCalls = 1000;

std::size_t fewest_calls(const Plan& plan) {
  const auto pairs = static_cast<std::size_t>(plan.pairs.value_or(kFirstLook));
  return std::max(metrics::calls_needed(plan.rules.thresholds), metrics::calls_needed(plan.rules.budgets) / pairs + 1);
}

class Pairs {
 public:
  Pairs(const Plan& plan, const runner::Observer& observer)
      : plan_(plan),
        observer_(observer),
        a_(plan.jobs[0]),
        b_(plan.jobs[1]),
        turns_({&a_, &b_}, fewest_calls(plan),
               compare::parse_thresholds(plan.rules.thresholds).find(metrics::kLatency.key)->second),
        last_(plan.pairs.value_or(plan.question ? plan.question->last_look : kMostPairs)) {
    a_.result().pairing = b_.result().pairing = {.id = fresh_id(),
                                                 .side = "a",
                                                 .vs = plan.keys,
                                                 .thresholds = plan.rules.thresholds,
                                                 .min_agreement = plan.rules.min_agreement,
                                                 .by_call = true};
    b_.result().pairing->side = "b";
  }

  std::array<record::Case, 2> run() {
    for (auto* side : {&a_, &b_}) take_turn(*side, [&] { side->get_files(observer_); });
    deadline_ = awake_now() + plan_.time_limit;
    for (int pair = 1; pair <= last_; ++pair) {
      announce(pair);
      turns_.run_round([&] {
        if (pair == 1 && !failed()) observer_.measuring();
      });
      a_.result().settings.processes = b_.result().settings.processes = pair;
      if (failed()) break;
      if (pair == kFirstLook) turns_.fit_to_noise(plan_.time_limit / kPairsInTime);
      if (!plan_.pairs && ends_after(pair)) break;
    }
    std::array results{a_.finish(), b_.finish()};
    if (results[0].settings.profile && !results[0].failure && !results[1].failure) add_profiles(results);
    return results;
  }

 private:
  void add_profiles(std::array<record::Case, 2>& results) {
    const std::array<const record::Case*, 1> baseline{results.data()};
    const bool passes = compare_cases(baseline, results[1], plan_.rules).verdict == compare::Verdict::pass;
    const std::size_t rounds = passes && !plan_.question ? 1 : kProfileRounds;
    for (std::size_t turn = 0; turn < 2 * rounds && !interrupted(); ++turn) {
      observer_.activity(fmt::format("profiled process {} of {}", turn + 1, 2 * rounds));
      const auto side = (turn + 1) / 2 % 2;
      auto& result = results.at(side);
      auto profile = profile_case(result, side == 0 ? a_ : b_, observer_, kProfiledCalls);
      (result.profile ? result.more_profiles.emplace_back() : result.profile.emplace()) = std::move(profile);
    }
  }

  bool failed() { return a_.result().failure || b_.result().failure; }

  [[nodiscard]] Duration time_left() const { return deadline_ - awake_now(); }

  void announce(int pair) const {
    double left_ns = metrics::in_ns(turns_.round_time()) * (last_ - pair + 1);
    if (!plan_.pairs) left_ns = std::min(left_ns, metrics::in_ns(time_left()));
    const auto left = fmt::format(", {} {} left", plan_.pairs ? "about" : "up to", format_roughly(left_ns));
    const double of_time = plan_.pairs ? 0 : 1 - metrics::in_ns(time_left()) / metrics::in_ns(plan_.time_limit);
    observer_.share_done(std::max((pair - 1.0) / last_, of_time));
    observer_.activity(
        fmt::format("pair {}{}{}", pair, plan_.pairs ? fmt::format(" of {}", last_) : "", left_ns < 10e9 ? "" : left));
  }

  /// The risk is spread over the pairs that fit the time, so a slow model's few keep most of it.
  void plan_looks() {
    const auto fitting = time_left() > Duration() ? time_left() / turns_.round_time() + 1 : 0;
    last_ = static_cast<int>(std::min<Duration::rep>(kFirstLook + fitting, kMostPairs));
    a_.result().pairing->looks = b_.result().pairing->looks = looks_until(last_);
  }

  bool is_settled() {
    const std::array<const record::Case*, 1> baseline{&a_.result()};
    const auto comparison = compare_cases(baseline, b_.result(), plan_.rules);
    const auto is_tested = [](const compare::Change& change) { return change.interval.has_value(); };
    if (comparison.verdict == compare::Verdict::inconclusive || !std::ranges::all_of(comparison.changes, is_tested))
      return false;
    const auto is_worth_more = [&](const metrics::Metric* guard) {
      return turns_.lengthen(guard->fewest_calls, time_left() / kPairsForGuard);
    };
    return comparison.verdict != compare::Verdict::pass ||
           std::ranges::count_if(comparison.unsettled, is_worth_more) == 0;
  }

  bool ends_after(int pair) {
    if (const auto& question = plan_.question) {
      a_.result().pairing->looks = b_.result().pairing->looks = looks_until(last_);
      return pair >= question->first_look &&
             (question->is_answered(a_.result(), b_.result()) || time_left() <= Duration());
    }
    if (pair == kFirstLook) plan_looks();
    if (pair >= kFirstLook && is_settled()) return true;
    if (pair < last_ && time_left() > Duration()) return false;
    if (pair < kMostPairs) {
      b_.result().warnings.push_back(fmt::format("The time was up after {}; --time-limit allows more.",
                                                 counted(static_cast<std::size_t>(pair), "pair")));
    }
    return true;
  }

  static int looks_until(int last) {
    // At the strictest of the levels that the three usual figures are held to.
    return static_cast<int>(std::ceil(stats::looks_worth(kFirstLook, last, compare::kAlpha / 3)));
  }

  const Plan& plan_;
  const runner::Observer& observer_;
  Measurement a_, b_;
  Turns turns_;
  int last_;  ///< No pair follows it.
  Clock::time_point deadline_;
};

}  // namespace

std::array<record::Case, 2> run_pairs(const Plan& plan, const runner::Observer& observer) {
  return Pairs(plan, observer).run();
}

}  // namespace wisdom::paired
