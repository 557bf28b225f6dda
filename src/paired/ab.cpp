#include "wisdom/paired/ab.hpp"

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "wisdom/compare/comparison.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::paired {
namespace {

using namespace std::chrono_literals;
using runner::Measurement;

constexpr std::array kLooks{10, 20, 40};
constexpr Duration kTimedPerSide = 1s;
/// Short against the machine's changes of speed, and long against the cost of a switch.
constexpr Duration kTurn = 25ms;

/// How a pass is cut into turns, or passes are joined into one.
struct Turns {
  std::size_t in_pass = 1;
  int passes = 1;
  int repeats = 2;
};

/// Runs the steps with the side's worker awake. Otherwise it is stopped, so that its thread pool cannot spin.
void take_turn(Measurement& side, const std::function<void()>& steps) {
  side.attempt([&] {
    side.resume();
    steps();
    side.pause();
  });
}

class Pairs {
 public:
  explicit Pairs(const Plan& plan)
      : a_(plan.jobs[0]),
        b_(plan.jobs[1]),
        fewest_calls_(std::max(
            metrics::calls_needed(plan.rules.thresholds),
            metrics::calls_needed(plan.rules.budgets) / static_cast<std::size_t>(plan.pairs.value_or(kLooks.front())) +
                1)) {
    a_.share_prefixes(b_);
  }

  Measurement& a() { return a_; }
  Measurement& b() { return b_; }
  bool failed() { return a_.result().failure || b_.result().failure; }

  /// A side that fails drops out, and the other ends its process alone.
  void measure(bool a_leads, const runner::Observer& observer) {
    const auto order = a_leads ? std::array{&a_, &b_} : std::array{&b_, &a_};
    load(*order[0], *order[1]);
    a_.match_prompts(b_);
    if (!failed() && !turns_) observer.measuring();
    Duration pass = 1ns;
    for (auto* side : order) take_turn(*side, [&] { pass = std::max(pass, side->warm_up()); });
    if (!turns_) turns_ = plan_turns(pass);
    alternate(order);
    for (auto* side : order) take_turn(*side, [&] { side->end_process(); });
  }

 private:
  static void load(Measurement& first, Measurement& second) {
    take_turn(first, [&] { first.start_process(); });
    // Pages that the first worker maps cannot be evicted.
    const bool make_way = starts_cold(second.result().settings);
    if (make_way) take_turn(first, [&] { first.release_worker(); });
    take_turn(second, [&] { second.start_process(); });
    if (make_way) take_turn(first, [&] { first.restore_worker(); });
  }

  Turns plan_turns(Duration pass) {
    auto& repeats = a_.result().settings.repeats;
    // Even, so that each batch is first in as many turns as it is second.
    const int chosen = std::max(runner::choose_repeats(kTimedPerSide, pass, a_.result().sentences.size()),
                                runner::passes_for(fewest_calls_, std::min(a_.batch_count(), b_.batch_count())));
    if (!repeats) repeats = 2 * ((chosen + 1) / 2);
    b_.result().settings.repeats = repeats;
    return {.in_pass = std::clamp(static_cast<std::size_t>(pass / kTurn), std::size_t{1},
                                  std::min(a_.batch_count(), b_.batch_count())),
            .passes = std::max(static_cast<int>(std::min<Duration::rep>(kTurn / pass, *repeats / 8)), 1),
            .repeats = *repeats};
  }

  /// In the order ABBA.
  void alternate(const std::array<Measurement*, 2>& order) const {
    const auto [in_pass, passes, repeats] = *turns_;
    std::size_t round = 0;
    for (int left = repeats; left > 0; left -= passes, ++round) {
      for (std::size_t turn = 0; turn < in_pass; ++turn) {
        for (const auto place : {round + turn, round + turn + 1}) {
          auto& side = *order[place % 2];
          const auto first = side.batch_count() * turn / in_pass;
          const auto end = side.batch_count() * (turn + 1) / in_pass;
          take_turn(side, [&] { side.time_batches(first, end - first, std::min(left, passes)); });
        }
      }
    }
  }

  Measurement a_, b_;
  std::size_t fewest_calls_;  ///< In each process, for the percentiles that the rules name.
  std::optional<Turns> turns_;
};

}  // namespace

std::array<record::Case, 2> run_pairs(const Plan& plan, const runner::Observer& observer) {
  Pairs pairs(plan);
  auto& a = pairs.a();
  auto& b = pairs.b();
  std::random_device random;
  a.result().pairing = b.result().pairing = {.id = fmt::format("{:08x}{:08x}", random(), random()),
                                             .side = "a",
                                             .vs = plan.keys,
                                             .looks = plan.pairs ? 1 : static_cast<int>(kLooks.size()),
                                             .thresholds = plan.rules.thresholds};
  b.result().pairing->side = "b";
  for (auto* side : {&a, &b}) take_turn(*side, [&] { side->get_files(observer); });

  const auto start = awake_now();
  const auto deadline = start + plan.time_limit;
  const int most = plan.pairs.value_or(kLooks.back());
  for (int pair = 1; pair <= most; ++pair) {
    double left_ns = pair == 1 ? 0 : metrics::in_ns(awake_now() - start) / (pair - 1) * (most - pair + 1);
    if (!plan.pairs) left_ns = std::min(left_ns, metrics::in_ns(deadline - awake_now()));
    const auto left = fmt::format(", {} {} left", plan.pairs ? "about" : "up to", format_roughly(left_ns));
    observer.activity(
        fmt::format("pair {} of {}{}{}", pair, plan.pairs ? "" : "at most ", most, left_ns < 10e9 ? "" : left));
    pairs.measure(pair % 2 == 1, observer);
    a.result().settings.processes = b.result().settings.processes = pair;
    if (pairs.failed()) break;
    if (plan.pairs) continue;
    const std::array<const record::Case*, 1> baseline{&a.result()};
    if (std::ranges::count(kLooks, pair) > 0 &&
        compare_cases(baseline, b.result(), plan.rules).verdict != compare::Verdict::inconclusive)
      break;
    if (awake_now() > deadline) {
      b.result().warnings.push_back(fmt::format("The time was up after {}; --time-limit allows more.",
                                                counted(static_cast<std::size_t>(pair), "pair")));
      break;
    }
  }
  return {a.finish(), b.finish()};
}

}  // namespace wisdom::paired
