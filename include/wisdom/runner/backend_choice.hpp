#pragma once

#include <deque>

#include "wisdom/backends/resolve.hpp"
#include "wisdom/runner/connection.hpp"

namespace wisdom::runner {

/// Which back end and which Python run a case. Only an engine knows what it implements, so the preferred one is simply
/// started: it refuses as it reads the config, before any weight, and the next then has its turn.
class BackendChoice {
 public:
  explicit BackendChoice(const Settings& asked);

  /// Whose turn it is: the settings that were asked for, with a back end and any Python filled in.
  [[nodiscard]] const Settings& settings() const { return turns_.front(); }

  /// Downloads what that one needs. Those that the model's files rule out lose their turn.
  /// Throws what `backends::fetch` throws, or `WorkerLost` if none is left.
  backends::Resolved fetch(const hub::Progress& progress);

  /// For a failure before the first answer. It ends the turn, or throws what the user is to read.
  void refused(const WorkerLost& lost, bool loaded);

  /// Adds why this one runs the model.
  void explain(protocol::ModelInfo& info) const;

 private:
  void pass_turn(const WorkerLost& lost);
  void take_next_or_give_up();
  [[nodiscard]] std::optional<backends::Resolved> fetch_graph(const hub::Progress& progress);

  Settings asked_;
  std::deque<Settings> turns_;
  bool settled_ = false;                ///< The files are of a kind that no other reads.
  std::optional<WorkerLost> refusal_;   ///< The last of the model.
  std::optional<WorkerLost> lack_;      ///< The last of a Python, while no later one had the packages.
  std::optional<std::string> lacking_;  ///< The back end which that was for.
  std::optional<std::string> first_cause_;
};

}  // namespace wisdom::runner
