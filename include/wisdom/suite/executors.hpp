#pragma once

#include <functional>

#include "wisdom/suite/case_store.hpp"

/// Ways to run cases. Each keeps every result in the store, and returns early at an interrupt.
namespace wisdom::suite {

struct Progress {
  std::size_t done = 0;
  std::size_t total = 0;
  Duration elapsed{};
  std::optional<Duration> left;  ///< At the pace so far.
  std::optional<double> share;   ///< Of all the work, with that of unfinished cases: from 0 to 1.
};

struct Watcher {
  hub::Progress download;
  std::function<void(const Progress&, const std::string& id, const std::string& activity)> activity;
  /// After the result is saved.
  std::function<void(const Progress&, const record::Case& result)> finished;
  /// The last chance to show a result that could not be saved.
  std::function<void(const record::Case& result)> unsaved;
  std::function<void(const std::string& advice)> advice = [](const std::string& /*advice*/) {};
};

/// Which cases take turns, so that they meet the same drift of the machine.
enum class Rivals { of_one_model, all };

/// One worker at a time, and each case with its retries. Rivals take turns process by process, first in their own
/// order and then in random ones.
void run_here(std::span<const Planned> cases, CaseStore& store, const Watcher& watcher, Rivals rivals);

/// Throws `Fault::input` unless these can run paired.
void check_paired(std::span<const Planned> cases);

/// All resident together, and taking turns as the sides of `ab` do. They share one directory.
void run_paired(std::span<const Planned> cases, CaseStore& store, const Watcher& watcher);

struct SlurmOptions {
  std::size_t most_tasks = 1000;   ///< Slurm's default limit on an array.
  std::vector<std::string> flags;  ///< For `sbatch`.
};

/// As a job array on exclusive nodes, a model's cases in one task. A case whose task was lost is `not_run`.
/// Throws `Fault::input` if the job is refused.
void run_on_slurm(std::span<const Planned> cases, CaseStore& store, const Watcher& watcher,
                  const SlurmOptions& options);

/// Whether a front end that was killed left a job's files in the folder.
[[nodiscard]] bool has_slurm_job(const ResultsFolder& folder);

/// Waits for that job, and takes its results.
void collect_slurm_job(CaseStore& store, const Watcher& watcher);

/// Cancels that job, and drops its results.
void discard_slurm_job(const ResultsFolder& folder);

}  // namespace wisdom::suite
