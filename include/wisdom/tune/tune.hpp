#pragma once

#include <array>

#include "wisdom/metrics/metric.hpp"
#include "wisdom/runner/measurement.hpp"

/// docs/tune.md has the rules.
namespace wisdom::tune {

/// A way to run the model: the baseline, with some of its flags set otherwise.
struct Way {
  std::string name;
  std::vector<std::string> vs;     ///< As `ab --vs` takes them.
  std::optional<fs::path> folder;  ///< Where a conversion put its files.
};

/// From the texts of `--try`. Throws `Fault::input`.
[[nodiscard]] std::vector<Way> parse_tries(const Settings& baseline, std::span<const std::string> texts);

struct Plan {
  runner::Job baseline;
  std::vector<Way> tries;
  const metrics::Metric* goal = nullptr;
  std::optional<double> min_agreement;  ///< If the user gave one.
  Duration time_limit = std::chrono::minutes(10);
  fs::path workshop;  ///< An empty folder for conversions.
};

struct Found {
  record::Tuning tuning;
  std::vector<record::Case> cases;  ///< The baseline's first.
  std::vector<std::string> warnings;
  std::vector<record::Case> pair;  ///< The baseline and the leader, if they were measured again.
  std::optional<Way> winner;
};

/// An interrupt ends it with the ranking so far. If the baseline fails, its case is the only one.
/// Throws `Fault::input` for a goal or an agreement that the baseline has no figure for.
[[nodiscard]] Found find_best(const Plan& plan, const runner::Observer& observer);

/// Puts the winner's files where `place_of` says.
void hand_over(const Found& found, const std::function<fs::path(const fs::path& name)>& place_of);

/// From now on the winner's `vs` and its cases name its files as lying in that folder.
void name_winner_in(const fs::path& folder, Found& found);

}  // namespace wisdom::tune
