#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "wisdom/runner/measurement.hpp"

namespace wisdom::paired {

/// Runs the steps with the side's worker awake. Otherwise it is stopped, so that its thread pool cannot spin.
void take_turn(runner::Measurement& side, const std::function<void()>& steps);

/// Any number of cases whose workers are alive together, and make their timed calls by turns.
class Turns {
 public:
  /// Each process gets at least `fewest_calls`. Unless the first side's settings have repeats, they are chosen,
  /// so as to tell a change of latency by the share `resolution`.
  Turns(std::vector<runner::Measurement*> sides, std::size_t fewest_calls, double resolution);

  /// A fresh process of each side, in a random order. Each leads equally often in a block of a few rounds.
  /// A side that fails drops out, and the others go on. `loaded` is called once they have tried to.
  void run_round(const std::function<void()>& loaded);

  /// Leaves it out of later rounds.
  void drop(runner::Measurement* side);

  /// How long the next round will take.
  [[nodiscard]] Duration round_time() const;

  /// If the rounds so far spread by more than the resolution, later ones get the passes that the spread within and
  /// between them calls for, and take at most `longest` for it. For two sides.
  void fit_to_noise(Duration longest);

  /// Gives each later process so many calls, if a round then takes at most `longest`. Returns whether it has them.
  bool lengthen(std::size_t calls, Duration longest);

 private:
  [[nodiscard]] std::vector<runner::Measurement*> draw_order();
  void load(std::span<runner::Measurement* const> order) const;
  void alternate(std::span<runner::Measurement* const> order) const;
  [[nodiscard]] std::size_t fewest_batches() const;
  [[nodiscard]] int passes_for(Duration even_point) const;

  std::vector<runner::Measurement*> sides_;
  std::vector<runner::Measurement*> leaders_;  ///< Of the rounds that are left in this block.
  std::size_t fewest_calls_;
  double resolution_;
  bool chooses_passes_;
  int passes_ = 0;           ///< In each process.
  Duration longest_pass_{};  ///< Of one side.
  Duration all_passes_{};    ///< One of each side.
  Duration untimed_{};       ///< Of a round, all but its timed passes.
  int rounds_ = 0;
};

/// For the records of cases that take turns.
[[nodiscard]] std::string fresh_id();

/// Throws `Fault::input` if their pauses differ, since each side would also wait through the others'.
void require_same_idle(const Settings& one, const Settings& other, std::string_view command);

}  // namespace wisdom::paired
