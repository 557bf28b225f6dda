#include "wisdom/paired/turns.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/metrics/pairs.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/stats/student.hpp"

namespace wisdom::paired {
namespace {

using namespace std::chrono_literals;
using runner::Measurement;

/// Short against the machine's changes of speed, and long against the cost of a switch.
constexpr Duration kTurn = 25ms;

/// The timed calls of a side that leave as much noise as its process has by itself, until that has been measured.
constexpr Duration kUsualEvenPoint = 100ms;
/// A few rounds give that only roughly.
constexpr double kWidestNoiseRatio = 8;

/// In a shorter block, a disturbance that changes from round to round would too often count twice against one side.
constexpr std::size_t kFewestRoundsInBlock = 4;

/// On some machines the calls have most of the noise. Only a fine resolution needs to allow for that from the start.
Duration assumed_even_point(double resolution) {
  const double finer = *metrics::kLatency.default_threshold / resolution;
  return std::chrono::round<Duration>(kUsualEvenPoint * std::clamp(finer * finer, 1.0, kWidestNoiseRatio));
}

/// So that each batch is first in as many turns as it is last.
int even(int passes) { return 2 * ((passes + 1) / 2); }

}  // namespace

void take_turn(Measurement& side, const std::function<void()>& steps) {
  side.attempt([&] {
    side.resume();
    steps();
    side.pause();
  });
}

Turns::Turns(std::vector<Measurement*> sides, std::size_t fewest_calls, double resolution)
    : sides_(std::move(sides)),
      fewest_calls_(fewest_calls),
      resolution_(resolution),
      chooses_passes_(!sides_.front()->result().settings.repeats),
      passes_(sides_.front()->result().settings.repeats.value_or(0)) {
  // Of more, each running server keeps its own seed.
  if (sides_.size() == 2) sides_[0]->share_prefixes(*sides_[1]);
}

void Turns::run_round(const std::function<void()>& loaded) {
  const auto start = awake_now();
  const auto order = draw_order();
  load(order);
  if (sides_.size() == 2) sides_[0]->match_prompts(*sides_[1]);
  loaded();
  Duration longest = 1ns;
  Duration all = 1ns;
  for (auto* side : order) {
    take_turn(*side, [&] {
      const auto pass = side->warm_up();
      longest = std::max(longest, pass);
      all += pass;
    });
  }
  const auto warm = awake_now();
  if (rounds_ == 0) {
    longest_pass_ = longest;
    all_passes_ = all;
    untimed_ = warm - start;
    if (chooses_passes_) passes_ = passes_for(assumed_even_point(resolution_));
  }
  for (auto* side : order) {
    auto& repeats = side->result().settings.repeats;
    if (!side->result().failure) repeats = std::min(passes_, rounds_ == 0 ? passes_ : *repeats);
  }
  alternate(order);
  const Duration timed = awake_now() - warm;
  for (auto* side : order) take_turn(*side, [&] { side->end_process(); });
  ++rounds_;
  // Running means, in which the cost of a switch counts for its pass.
  all_passes_ += (timed / passes_ - all_passes_) / rounds_;
  untimed_ += (awake_now() - start - timed - untimed_) / rounds_;
}

Duration Turns::round_time() const { return untimed_ + all_passes_ * passes_; }

void Turns::drop(Measurement* side) {
  std::erase(sides_, side);
  std::erase(leaders_, side);
}

/// By lot, since any fixed order can fall into step with something that the machine does every few seconds, such as
/// handing freed memory back to its host. That would slow one side, round after round.
std::vector<Measurement*> Turns::draw_order() {
  std::random_device random;
  if (leaders_.empty()) {
    while (leaders_.size() < kFewestRoundsInBlock) leaders_.insert(leaders_.end(), sides_.begin(), sides_.end());
    std::ranges::shuffle(leaders_, random);
  }
  auto order = sides_;
  std::ranges::shuffle(order, random);
  std::iter_swap(order.begin(), std::ranges::find(order, leaders_.back()));
  leaders_.pop_back();
  return order;
}

void Turns::load(std::span<Measurement* const> order) const {
  std::size_t released = 0;
  for (std::size_t at = 0; at < order.size(); ++at) {
    // Pages that another worker maps cannot be evicted.
    for (; released < at && starts_cold(order[at]->result().settings); ++released)
      take_turn(*order[released], [&] { order[released]->release_worker(); });
    take_turn(*order[at], [&] { order[at]->start_process(); });
  }
  for (auto* side : order.first(released)) take_turn(*side, [&] { side->restore_worker(); });
}

/// In the order ABBA. A long pass is cut into turns, and short ones are joined into one.
void Turns::alternate(std::span<Measurement* const> order) const {
  const auto in_pass = std::clamp(static_cast<std::size_t>(longest_pass_ / kTurn), std::size_t{1}, fewest_batches());
  const int joined = std::max(static_cast<int>(std::min<Duration::rep>(kTurn / longest_pass_, passes_ / 8)), 1);
  std::size_t round = 0;
  for (int left = passes_; left > 0; left -= joined, ++round) {
    for (std::size_t turn = 0; turn < in_pass; ++turn) {
      for (std::size_t place = 0; place < order.size(); ++place) {
        auto& side = *order[(round + turn) % 2 == 0 ? place : order.size() - 1 - place];
        const auto first = side.batch_count() * turn / in_pass;
        const auto end = side.batch_count() * (turn + 1) / in_pass;
        take_turn(side, [&] { side.time_batches(first, end - first, std::min(left, joined)); });
      }
    }
  }
}

std::size_t Turns::fewest_batches() const {
  return std::ranges::min(sides_, {}, &Measurement::batch_count)->batch_count();
}

/// The variance of a round is its processes' times 1 + even point / timed, and its cost is untimed + timed. Their
/// product is least where the timed part is the geometric mean of the even point and the untimed part.
int Turns::passes_for(Duration even_point) const {
  const Duration timed(
      std::llround(std::sqrt(metrics::in_ns(even_point * std::ssize(sides_)) * metrics::in_ns(untimed_))));
  return even(std::max(runner::choose_repeats(timed, all_passes_, sides_.front()->result().sentences.size()),
                       runner::passes_for(fewest_calls_, fewest_batches())));
}

void Turns::fit_to_noise(Duration longest) {
  const auto& a = sides_[0]->result();
  const auto& b = sides_[1]->result();
  auto between_halves = metrics::call_by_call(a, b, metrics::Passes::first_half);
  if (!chooses_passes_ || between_halves.size() < 2) return;
  std::ranges::transform(between_halves, metrics::call_by_call(a, b, metrics::Passes::second_half),
                         between_halves.begin(), std::minus());
  const double of_calls = stats::variance(between_halves) / 4;
  const double whole = stats::variance(metrics::call_by_call(a, b));
  if (of_calls <= 0 || whole <= resolution_ * resolution_) return;
  const double of_processes = std::clamp(whole - of_calls, of_calls / kWidestNoiseRatio, of_calls * kWidestNoiseRatio);
  const int best = passes_for(std::chrono::round<Duration>(all_passes_ * passes_ / 2 * (of_calls / of_processes)));
  const auto fitting = (longest - untimed_) / all_passes_ / 2 * 2;
  passes_ = static_cast<int>(std::min<Duration::rep>(best, std::max<Duration::rep>(fitting, passes_)));
}

bool Turns::lengthen(std::size_t calls, Duration longest) {
  const int needed = runner::passes_for(calls, fewest_batches());
  if (chooses_passes_ && untimed_ + all_passes_ * even(needed) <= longest) {
    fewest_calls_ = std::max(fewest_calls_, calls);
    passes_ = std::max(passes_, even(needed));
  }
  return passes_ >= needed;
}

std::string fresh_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

void require_same_idle(const Settings& one, const Settings& other, std::string_view command) {
  if (one.idle == other.idle) return;
  throw Error(Fault::input, fmt::format("{} cannot vary --idle", command),
              "each side would also wait through the other's pauses",
              "Give a plain run a list, as in --idle 1ms,500ms.");
}

}  // namespace wisdom::paired
