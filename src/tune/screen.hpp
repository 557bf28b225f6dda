#pragma once

#include "entrant.hpp"

namespace wisdom::tune {

inline constexpr double kUsualAgreement = 0.99;

/// The first look at each entrant: its answers to many inputs, and then its times on a few of them.
class Screen {
 public:
  Screen(Plan& plan, const runner::Observer& observer) : plan_(plan), observer_(observer) {}

  /// Call it first: the baseline's speed decides how many inputs are checked and timed. Throws as `find_best` does.
  /// Where its library would keep the weights' stored type, the plan's baseline gets that precision.
  void look_at_baseline(Entrant& baseline);
  /// Its `job` must have its settings. If another with the `same_files` has passed, it answers only the timed inputs.
  /// Throws `Interrupted`.
  void look_at(Entrant& entrant, const Entrant* same_files) const;

  [[nodiscard]] std::size_t checked_inputs() const { return checked_->inputs.size(); }
  /// The name of what agreement is, unless the baseline gives nothing to hold answers against.
  [[nodiscard]] const std::optional<std::string>& measure() const { return measure_; }
  /// How far the inputs vouch for the answers, and which of them were used.
  void add_remarks(const Entrant* winner, std::vector<std::string>& warnings, std::vector<std::string>& notes) const;

 private:
  using Inputs = std::shared_ptr<const inputs::Workload>;
  struct Answered {
    record::Case result;  ///< It has no timed call.
    Inputs inputs;        ///< Built-in ones are of the kind that the model takes.
    Duration pass{};
  };

  [[nodiscard]] Answered answer(const Entrant& entrant, Inputs inputs) const;
  void judge(Entrant& entrant, const record::Case& answers) const;
  void time(Entrant& entrant, const Answered& answered) const;

  Plan& plan_;
  const runner::Observer& observer_;
  Inputs checked_, timed_;
  std::size_t given_ = 0;
  bool took_stored_ = false;
  record::Case expected_;
  std::optional<std::string> measure_;
};

}  // namespace wisdom::tune
