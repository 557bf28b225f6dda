#include "race.hpp"

#include <cmath>
#include <deque>

#include <fmt/format.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/metrics/pairs.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/paired/turns.hpp"
#include "wisdom/stats/student.hpp"

namespace wisdom::tune {
namespace {

using metrics::Metric;

/// By the screen's processes, which took no turns: so many times the best figure is no accident.
constexpr double kHopelessTime = 1.5, kHopelessMemory = 1.2;
/// Of the machine's memory, for the workers of a round, which are all alive at once.
constexpr double kMostMemory = 0.7;
/// A smaller lead is a tie.
constexpr double kTie = 1.03;
/// Dropping a good one costs little, since the gain is measured afresh.
constexpr double kDropAlpha = 0.05;
constexpr int kFirstDrop = 3, kMostRounds = 8;

void drop_hopeless(std::vector<Entrant*>& field, const Metric& goal) {
  std::ranges::stable_sort(field, {}, [&](const Entrant* one) { return one->figure(goal); });
  const auto& best = *field.front();
  double memory = 0;
  std::size_t kept = 0;
  std::erase_if(field, [&](Entrant* one) {
    const double ratio = *one->figure(goal) / *best.figure(goal);
    memory += one->figure(metrics::kMemory).value_or(0);
    const bool fits = ++kept <= 2 || memory < kMostMemory * static_cast<double>(system::this_machine().memory_bytes);
    const bool is_near = ratio < (goal.is_time() ? kHopelessTime : kHopelessMemory);
    if (fits && is_near) return false;
    one->lose(is_near ? "the memory would not hold it in a race beside better ones"
                      : fmt::format("too far behind in {} to be raced", goal.brief()));
    return true;
  });
}

struct Runner {
  explicit Runner(Entrant& its) : entrant(&its), measurement(its.job) {}

  Entrant* entrant;
  runner::Measurement measurement;
};

class Race {
 public:
  Race(std::span<Entrant* const> field, const Metric& goal, const runner::Observer& observer)
      : goal_(goal), observer_(observer) {
    std::vector<runner::Measurement*> sides;
    for (auto* entrant : field) {
      auto& side = running_.emplace_back(&all_.emplace_back(*entrant))->measurement;
      paired::take_turn(side, [&] { side.get_files(observer); });
      sides.push_back(&side);
    }
    // As many as the screen could afford, so that the tail stays known.
    const auto calls =
        std::min(metrics::timed_calls(*field.front()->result), metrics::find_metric("p95")->fewest_calls);
    turns_.emplace(sides, calls / kFirstDrop + 1, *metrics::kLatency.default_threshold);
  }

  Entrant* run(Clock::time_point deadline) {
    while (rounds_ < kMostRounds && running_.size() > 1 &&
           (rounds_ == 0 || awake_now() + turns_->round_time() < deadline)) {
      observer_.activity(fmt::format("race of {}, round {}", running_.size(), ++rounds_));
      turns_->run_round([] {});
      throw_if_interrupted();
      retire_if([](Runner& one) { return one.measurement.result().failure.has_value(); });
      if (rounds_ >= kFirstDrop && !running_.empty()) drop_clear_losers();
    }
    auto* leader = running_.empty() ? nullptr : choose();
    keep_results();
    return leader;
  }

 private:
  static stats::Values log_ratios(const Metric& metric, Runner& base, Runner& other) {
    return metrics::closest_log_ratios(metric, base.measurement.result(), other.measurement.result());
  }

  static double ratio(const Metric& metric, Runner& base, Runner& other) {
    auto ratios = log_ratios(metric, base, other);
    return ratios.empty() ? 1 : std::exp(stats::median(std::move(ratios)));
  }

  static Runner& best_of(const std::vector<Runner*>& some, const Metric& metric) {
    return *std::ranges::min(some, {}, [&](Runner* one) { return ratio(metric, *some.front(), *one); });
  }

  [[nodiscard]] std::string lost_by(double behind) const {
    return fmt::format("in the race, its {} was {:.0f}% above the leader's", goal_.brief(), 100 * (behind - 1));
  }

  void retire_if(const std::function<bool(Runner&)>& is_out) {
    std::erase_if(running_, [&](Runner* one) {
      if (!is_out(*one)) return false;
      turns_->drop(&one->measurement);
      return true;
    });
  }

  /// Figures from turns replace the screen's, unless those are of more processes.
  void keep_results() {
    for (auto& [entrant, measurement] : all_) {
      auto result = measurement.finish();
      if (result.failure) entrant->passes(result);
      if (result.failure || result.processes.size() < entrant->result->processes.size()) continue;
      result.settings.processes = static_cast<int>(result.processes.size());
      result.scores = entrant->result->scores;
      result.signatures = entrant->result->signatures;
      entrant->result = std::move(result);
    }
  }

  void drop_clear_losers() {
    auto& leader = best_of(running_, goal_);
    retire_if([&](Runner& one) {
      const double behind = ratio(goal_, leader, one);
      if (behind < kTie || stats::student_p(log_ratios(goal_, leader, one)) > kDropAlpha) return false;
      one.entrant->lose(lost_by(behind));
      return true;
    });
  }

  /// Of those that tie, the best by another figure. The baseline wins a tie.
  Entrant* choose() {
    const auto& second = &goal_ == &metrics::kLatency ? metrics::kFirstAnswer : metrics::kLatency;
    auto& leader = best_of(running_, goal_);
    auto tied = running_;
    std::erase_if(tied, [&](Runner* one) { return ratio(goal_, leader, *one) >= kTie; });
    const auto baseline = std::ranges::find_if(tied, [](Runner* one) { return one->entrant->is_baseline(); });
    auto& chosen = baseline != tied.end() ? **baseline : best_of(tied, second);
    for (auto* one : running_) {
      if (one == &chosen) continue;
      if (std::ranges::count(tied, one) == 0) {
        one->entrant->lose(lost_by(ratio(goal_, leader, *one)));
      } else {
        const auto why = baseline != tied.end() ? "" : fmt::format(", whose {} is better", second.brief());
        one->entrant->lose(fmt::format("it ties with {}{}", chosen.entrant->way.name, why));
      }
    }
    return chosen.entrant;
  }

  const Metric& goal_;
  const runner::Observer& observer_;
  std::deque<Runner> all_;
  std::vector<Runner*> running_;
  std::optional<paired::Turns> turns_;
  int rounds_ = 0;
};

}  // namespace

Entrant* race(std::vector<Entrant*> field, const Metric& goal, Clock::time_point deadline,
              const runner::Observer& observer) {
  drop_hopeless(field, goal);
  auto* leader = field.size() == 1 ? field.front() : Race(field, goal, observer).run(deadline);
  return leader != nullptr && leader->is_fit() ? leader : nullptr;
}

}  // namespace wisdom::tune
