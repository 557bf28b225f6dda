#pragma once

#include <functional>
#include <memory>
#include <span>

#include "wisdom/backends/resolve.hpp"
#include "wisdom/inputs/workload.hpp"
#include "wisdom/runner/backend_choice.hpp"
#include "wisdom/runner/page_cache_state.hpp"
#include "wisdom/runner/prefixes.hpp"
#include "wisdom/runner/session.hpp"
#include "wisdom/system/machine.hpp"

namespace wisdom::runner {

/// A case that is ready to run: what could be checked without its model has been.
struct Job {
  std::string id;
  Settings settings;
  std::shared_ptr<const inputs::Workload> workload;
  std::optional<fs::path> directory;                ///< Where its paths start and its workers run, if not in ours.
  std::size_t most_vectors = record::kMostVectors;  ///< How many of its answers keep theirs.
};

/// Throws `Fault::input`.
[[nodiscard]] Job make_job(const Settings& settings);

[[nodiscard]] protocol::LoadRequest load_request(const Settings& settings, const protocol::ModelPaths& paths,
                                                 const inputs::Workload& workload);

/// Takes what the worker knows of its model and engine by now. The warnings of earlier processes stay.
void keep_description(record::Case& result, Session& session, const protocol::ModelPaths& paths);

/// Told what is going on, always between timings.
struct Observer {
  hub::Progress download;
  std::function<void(const std::string& activity)> activity = [](const std::string& /*activity*/) {};
  std::function<void(std::string_view text)> log;  ///< What the workers print, as it comes.
  std::function<void(std::string text)> trace;     ///< The profiled process's, for Perfetto.
  std::function<void(const std::string& advice)> advice = [](const std::string& /*advice*/) {};  ///< To stay on screen.
  std::function<void()> measuring = [] {};  ///< The model has answered, so the command was no slip.
  /// Told just before an activity, where it is known how much of the work is done: from 0 to 1.
  std::function<void(double share)> share_done = [](double /*share*/) {};
};

/// A case while it is measured, in steps that a plain run and a paired comparison order differently.
/// Take every step inside `attempt`.
class Measurement {
 public:
  explicit Measurement(Job job);

  /// False if the case has failed, in these steps or before. No worker is left then.
  bool attempt(const std::function<void()>& steps);

  /// The job's directory, for as long as the result lives. `attempt` does this.
  [[nodiscard]] std::optional<InDirectory> enter() const;

  /// Downloads, identifies and warms the model's files. The timeout starts afterwards.
  void get_files(const Observer& observer);
  /// A fresh process, up to its first answer. The first one settles the back end, and the inputs if none were given.
  void start_process();
  /// Ends the worker early, so that the pages which it maps can be evicted.
  void release_worker();
  /// Loads another in its place, untimed.
  void restore_worker();
  /// Discarded passes. Returns how long a timed one will take, with any pauses. During a first pass that is long,
  /// `forecast` is told once what that will be.
  Duration warm_up(const std::function<void(Duration pass)>& forecast = {});
  /// Timed passes over `count` batches, from `first`, each batch after the pause of `--idle`.
  void time_batches(std::size_t first, std::size_t count, int passes);
  /// Timed passes over all batches, of which one takes about `pass`. Where it can, it reads the yardstick between them.
  void time_beside_yardstick(int passes, Duration pass);
  void end_process();

  /// For two sides that take turns, before their first processes: a server that gets prefixes gets the same on both.
  void share_prefixes(Measurement& other);
  /// Once both have loaded. If one side needs prefixes, the other's prompts get them too.
  void match_prompts(Measurement& other);

  /// Stops the worker, if there is one, and the timeout's clock.
  void pause();
  void resume();
  [[nodiscard]] std::size_t batch_count() const { return batches_.size(); }
  [[nodiscard]] const inputs::Workload& workload() const { return *workload_; }
  [[nodiscard]] const PageCacheState& cache() const { return cache_; }
  [[nodiscard]] record::Case& result() { return result_; }
  [[nodiscard]] record::Case finish();

 private:
  void take_inputs(std::shared_ptr<const inputs::Workload> workload);
  void start_chosen();
  [[nodiscard]] backends::Resolved time_resolve();
  void check_unchanged() const;
  void launch(const protocol::ModelPaths& paths);
  [[nodiscard]] std::vector<protocol::Batch> with_prefixes(std::span<const protocol::Batch> batches, Prefixes::Use use);
  void infer(std::span<const protocol::Batch> batches, int passes, Prefixes::Use use, Inferred& inferred);
  void answer_other_sides_prompts();
  void time_at_once(std::size_t first, std::size_t count, int passes);
  void keep_samples(std::size_t first, std::size_t count, const protocol::Samples& samples);
  void keep_parts();
  void keep_first_calls(const protocol::Samples& first_pass);
  void keep_memory();
  [[nodiscard]] protocol::StageTimes stages_so_far() const;
  void fail(const WorkerLost& lost);

  Job job_;
  BackendChoice choice_;
  std::shared_ptr<const inputs::Workload> workload_;  ///< The job's, unless the model takes another kind of input.
  std::vector<protocol::Batch> batches_;
  record::Case result_;
  Limits limits_;
  Observer observer_;
  std::optional<Clock::time_point> paused_;
  system::NeighbourWatch neighbours_;
  PageCacheState cache_;
  std::vector<std::string> file_notes_;
  std::string stamps_;  ///< Of the model's files, when they were identified.
  std::optional<Session> session_;
  protocol::ModelPaths paths_;  ///< Of the running process.
  Prefixes prefixes_;
  std::optional<Prefixes> other_sides_prefixes_;  ///< Where ours differ, until we have its answers.
  /// By batch, from the running process. Only their medians are recorded.
  std::vector<protocol::Samples> parts_;
  std::optional<Duration> resolving_;        ///< For the running process.
  std::optional<std::uint64_t> warm_bytes_;  ///< Its anonymous memory before its timed calls.
  std::optional<std::string> clock_doubt_;
  bool answered_ = false;  ///< Whether the running process is among the result's.
};

/// How many passes fill about `time`, within bounds.
[[nodiscard]] int choose_repeats(Duration time, Duration pass, std::size_t sentences);

/// How many passes give so many calls.
[[nodiscard]] int passes_for(std::size_t calls, std::size_t calls_in_pass);

/// A model may run a million operators in a second, and each is a span.
inline constexpr std::size_t kUsualProfiledCalls = 64;

/// Runs one more process for a case that ended ok. Whatever happens to it is in the profile.
[[nodiscard]] record::Profile profile_case(const record::Case& result, const Measurement& measurement,
                                           const Observer& observer, std::size_t most_calls = kUsualProfiledCalls);

/// Finishes it, and adds a profiled process if its settings ask for one.
[[nodiscard]] record::Case finish_and_profile(Measurement& measurement, const Observer& observer);

class Forecast;

/// A case whose processes run one at a time. Between them no worker is alive, and its timeout stands still.
class CaseRun {
 public:
  CaseRun(Job job, Observer observer);
  CaseRun(const CaseRun&) = delete;
  CaseRun& operator=(const CaseRun&) = delete;
  ~CaseRun();

  /// Returns whether another is to follow.
  bool run_process();
  /// Whatever happened to it is in the result.
  [[nodiscard]] record::Case finish() { return finish_and_profile(measurement_, observer_); }

 private:
  void measure();

  Measurement measurement_;
  Observer observer_;
  std::unique_ptr<Forecast> forecast_;
  int process_ = 0;
};

/// All of the job's processes, one after another.
[[nodiscard]] record::Case run_case(Job job, const Observer& observer = {});

}  // namespace wisdom::runner
