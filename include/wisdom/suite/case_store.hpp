#pragma once

#include "wisdom/suite/plan.hpp"
#include "wisdom/suite/results_folder.hpp"

namespace wisdom::suite {

/// Which of the cases that a folder already holds to run again. Those that it lacks, or that never ended, always run.
struct Again {
  bool changed = false;                  ///< Those whose settings, inputs or model files changed.
  std::vector<record::Status> statuses;  ///< Those that ended so.
};

/// The latest result of every case of a run. Whatever it is given is on disk at once.
class CaseStore {
 public:
  /// Starts from what the folder holds.
  CaseStore(ResultsFolder& folder, std::span<const Planned> plan);

  [[nodiscard]] ResultsFolder& folder() const { return folder_; }

  /// The earlier run's, unless the plan adds cases to it.
  [[nodiscard]] const std::optional<record::Shard>& shard() const { return shard_; }

  /// Of `chosen`, which are part of the plan, those to run; until then a new one is `not_run`.
  /// Adds to `remarks` what changed since they last ran.
  [[nodiscard]] std::vector<Planned> pending(std::span<const Planned> chosen, const Again& again,
                                             std::vector<std::string>& remarks);

  /// Null if there is none with that id.
  [[nodiscard]] const record::Case* find(const std::string& id) const;

  /// In place of the result with its id, which becomes an earlier attempt if it failed. One that is ok gives way only
  /// to one that ended.
  const record::Case& keep(record::Case result);

  /// Says why a case is still `not_run`, if it is.
  void excuse(const std::string& id, const std::string& why, std::string_view log);

  /// In the plan's order, and then any that the plan no longer has, less those of them that failed.
  [[nodiscard]] std::vector<record::Case> take_cases(std::vector<std::string>& remarks);

 private:
  ResultsFolder& folder_;
  std::vector<std::string> order_;
  std::set<std::string> planned_;
  std::optional<record::Shard> shard_;
  std::map<std::string, record::Case> cases_;
};

[[nodiscard]] record::Case not_run(const Planned& planned, std::string_view why);

/// Puts the earlier result's attempts, and itself if it failed, before those of the later one, unless both are the same
/// try.
void inherit_attempts(record::Case& later, const record::Case& earlier);

}  // namespace wisdom::suite
