#pragma once

#include <functional>

#include "wisdom/compare/comparison.hpp"

/// Lasting changes over many stored runs. docs/history.md has the rules.
namespace wisdom::compare {

struct StoredRun {
  std::string name;  ///< Its path, as it was given.
  std::string started;
  std::optional<std::string> commit;
};

struct LastingChange {
  std::string id;
  const metrics::Metric* metric = nullptr;
  std::size_t previous_run = 0;  ///< The last at the level before, among the history's runs.
  std::size_t run = 0;
  double before = 0;
  double after = 0;
  bool creeps = false;                   ///< It came bit by bit, from `run` to the latest.
  bool of_machine = false;               ///< It is no change of the code's.
  bool stands = false;                   ///< Later changes have not undone it.
  std::vector<std::string> differences;  ///< Between the records on both sides of it.

  [[nodiscard]] double share() const { return after / before - 1; }
  [[nodiscard]] bool is_standing_slowdown() const { return stands && !of_machine && after > before; }
};

/// Where a figure of a case lay at one run, without that run's own noise.
struct Level {
  std::size_t run = 0;
  double value = 0;
  bool begins = false;  ///< It cannot be compared with the one before.
  bool steps = false;
};

struct History {
  std::vector<StoredRun> runs;  ///< The oldest first.
  std::size_t cases = 0;
  std::vector<LastingChange> changes;  ///< Slowdowns that stand first, and the largest of those first.
  std::map<std::pair<std::string, const metrics::Metric*>, std::vector<Level>> levels;  ///< By a case's latest id.
  std::vector<std::string> notes;

  [[nodiscard]] bool is_slower() const { return !changes.empty() && changes.front().is_standing_slowdown(); }
};

/// Given the run with a number, it hands that to `take`. Several threads call it.
using RunSource = std::function<void(std::size_t at, const std::function<void(const record::Run&)>& take)>;

/// No run is held for longer than it takes to read its figures. `thresholds` are as for `parse_thresholds`.
[[nodiscard]] History find_history(std::span<const std::string> names, const RunSource& source,
                                   std::span<const std::string> thresholds);

/// Whether runs with these ids, the oldest first, are of one case under changing names: each has one, and no name
/// comes back.
[[nodiscard]] bool are_one_case(const std::vector<std::vector<std::string>>& ids);

void to_json(Json& json, const History& history);

}  // namespace wisdom::compare
