#include <algorithm>
#include <fstream>
#include <thread>

#include <fmt/format.h>
#include <unistd.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/pattern.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/suite/executors.hpp"
#include "wisdom/suite/selection.hpp"

// A job's files are in `slurm-job/`: its number and any cluster in `id`, and for each task a suite, a log and a folder
// of results.
namespace wisdom::suite {
namespace {

using namespace std::chrono_literals;

constexpr Duration kCommandTimeout = 2min;
/// With --resume, since Slurm may start a task again after its node failed.
constexpr std::string_view kTaskScript =
    "#!/bin/sh\nexec \"$1\" suite \"$SLURM_ARRAY_TASK_ID.json\" --out \"$SLURM_ARRAY_TASK_ID\" --resume\n";
/// For a controller that restarts.
constexpr Duration kLongestOutage = 10min;

fs::path job_folder(const ResultsFolder& folder) { return folder.path() / "slurm-job"; }

fs::path task_file(const ResultsFolder& folder, std::size_t task, std::string_view extension) {
  return job_folder(folder) / fmt::format("{}{}", task, extension);
}

struct SlurmJob {
  std::string id;       ///< Empty if there is none.
  std::string cluster;  ///< Empty for the default one.
};

SlurmJob read_job(const ResultsFolder& folder) {
  SlurmJob job;
  std::ifstream(job_folder(folder) / "id") >> job.id >> job.cluster;
  return job;
}

/// Without the user's defaults that would hide the job from squeue or scancel, or keep sbatch from returning.
system::Finished slurm(const std::vector<std::string>& words) {
  std::vector<std::string> command{"env", "-u", "SBATCH_WAIT"};
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (text.starts_with("SQUEUE_") || text.starts_with("SCANCEL_"))
      command.insert(command.end(), {"-u", text.substr(0, text.find('='))});
  }
  command.insert(command.end(), words.begin(), words.end());
  return system::run_to_end({std::move(command)}, kCommandTimeout);
}

/// On the job's own cluster, since another has other jobs under the same numbers.
system::Finished slurm(std::vector<std::string> words, const SlurmJob& job) {
  if (!job.cluster.empty()) words.insert(words.begin() + 1, "--clusters=" + job.cluster);
  return slurm(words);
}

std::size_t write_tasks(std::span<const Planned> cases, const ResultsFolder& folder, std::size_t most) {
  for (const auto& planned : cases) {
    if (record::without_credentials(planned.source.settings.text) == planned.source.settings.text) continue;
    throw Error(Fault::input, fmt::format("cannot hand the case {} to Slurm", planned.job.id),
                "its settings hold a secret, which would be written to the job's files",
                "Export it as a variable, which the job inherits. In a command, write $NAME.");
  }
  const auto models = number_models(cases);
  std::vector<std::vector<record::Case>> tasks(std::min(std::ranges::max(models) + 1, most));
  for (std::size_t at = 0; at < cases.size(); ++at) tasks[models[at] % tasks.size()].push_back(not_run(cases[at], ""));
  if (fs::exists(fs::symlink_status(job_folder(folder))) && rmdir(job_folder(folder).c_str()) != 0) {
    throw Error(Fault::input, fmt::format("cannot write to {}", job_folder(folder).string()),
                "it is there, and holds no job of ours", "Move it, or choose another --out.");
  }
  make_folder(job_folder(folder));
  write_file(job_folder(folder) / "task.sh", kTaskScript);
  for (std::size_t number = 0; const auto& task : tasks) {
    std::vector<const record::Case*> members;
    members.reserve(task.size());
    for (const auto& member : task) members.push_back(&member);
    write_file(task_file(folder, ++number, ".json"), dump_json(suite_of(members), 2));
  }
  return tasks.size();
}

void submit(const ResultsFolder& folder, std::size_t tasks, const SlurmOptions& options) {
  const auto script = job_folder(folder) / "task.sh";
  std::vector<std::string> words{"sbatch", "--job-name=wisdom-bench", "--exclusive", "--nodes=1", "--ntasks=1"};
  words.insert(words.end(), options.flags.begin(), options.flags.end());
  words.insert(words.end(), {"--parsable", fmt::format("--array=1-{}", tasks), "--chdir=" + job_folder(folder).string(),
                             "--output=%a.log", "--open-mode=append", script, fs::read_symlink("/proc/self/exe")});
  const auto [exit_code, output, timed_out] = slurm(words);
  if (const auto id = find_pattern("(^|\n)([0-9]+)(;([^[:space:]]+))?\n", output); exit_code == 0 && !id.empty()) {
    write_file(job_folder(folder) / "id", id[2] + " " + id[4]);
    return;
  }
  fs::remove_all(job_folder(folder));
  throw Error(Fault::input, "cannot submit the job to Slurm", trim(output),
              "Check that sbatch works here, and any --sbatch flags.");
}

/// Empty if Slurm doesn't answer.
std::optional<std::size_t> tasks_left(const SlurmJob& job) {
  const auto& id = job.id;
  const auto [exit_code, output, timed_out] =
      slurm({"squeue", "--noheader", "--all", "--array", "--format=task %i", "--jobs=" + id}, job);
  // Slurm forgets a job some minutes after its end.
  if (exit_code != 0) return output.find("Invalid job id") != std::string::npos ? std::optional(0) : std::nullopt;
  std::size_t count = 0;
  for (auto at = output.find("task " + id); at != std::string::npos; at = output.find("task " + id, at + 1)) ++count;
  return count;
}

/// An interrupt cancels the job, whose tasks then save what they have.
void await(const SlurmJob& job, const Watcher& watcher) {
  const auto& id = job.id;
  const auto start = awake_now();
  auto heard = start;
  std::optional<std::size_t> shown;
  bool cancelled = false;
  for (auto left = tasks_left(job); left != 0; left = tasks_left(job)) {
    if (left) heard = awake_now();
    if (awake_now() - heard > (cancelled ? 10s : kLongestOutage)) {
      throw Error(Fault::input, fmt::format("squeue doesn't answer about job {}", id),
                  "Once it does, --resume collects the results.");
    }
    if (left && std::exchange(shown, left) != left && watcher.activity) {
      watcher.activity({.elapsed = awake_now() - start}, "Slurm job " + id, counted(*left, "task") + " left");
    }
    if (interrupted() && !std::exchange(cancelled, true)) slurm({"scancel", id}, job);
    try {
      // Seldom for a long job, since each question is work for a controller that many share.
      if (cancelled) std::this_thread::sleep_for(1s);
      if (!cancelled) sleep_for(std::clamp<Duration>((awake_now() - start) / 20, 1s, 30s));
    } catch (const Interrupted&) {
      continue;
    }
  }
}

void take_task(std::size_t task, const std::string& id, CaseStore& store) {
  auto& main = store.folder();
  const auto own = task_file(main, task, "");
  std::map<std::string, record::Case> results;
  for (const auto saved = read_saved(own); const auto& result : saved.cases) results[result.id] = result;
  const auto log_file = task_file(main, task, ".log");
  const auto log = fs::exists(log_file) ? read_file(log_file, Fault::input) : "";

  for (const auto suite = read_json(task_file(main, task, ".json"), Fault::input);
       const auto& entry : suite.at("cases")) {
    const auto found = results.find(entry.at("id"));
    if (found == results.end() || never_ended(found->second)) {
      store.excuse(entry.at("id"),
                   fmt::format("task {}_{} of Slurm was lost or cancelled before this case ended", id, task),
                   trim(std::string_view(log).substr(log.size() - std::min<std::size_t>(log.size(), 2000))));
      continue;
    }
    auto& result = found->second;
    if (result.log_file) result.log_file = main.add_log(result.id, read_file(own / *result.log_file, Fault::input));
    if (result.profile && result.profile->trace_file) {
      auto& trace = *result.profile->trace_file;
      trace = main.write_trace(result, read_file(own / trace, Fault::input));
    }
    store.keep(std::move(result));
  }
}

}  // namespace

bool has_slurm_job(const ResultsFolder& folder) {
  return is_plain_file(folder.path(), "slurm-job/task.sh") &&
         read_file(job_folder(folder) / "task.sh", Fault::input) == kTaskScript;
}

void collect_slurm_job(CaseStore& store, const Watcher& watcher) {
  const auto& folder = store.folder();
  const auto job = read_job(folder);
  if (!job.id.empty()) await(job, watcher);
  for (std::size_t task = 1; fs::exists(task_file(folder, task, ".json")); ++task) take_task(task, job.id, store);
  fs::remove_all(job_folder(folder));
}

void discard_slurm_job(const ResultsFolder& folder) {
  if (const auto job = read_job(folder); !job.id.empty()) {
    slurm({"scancel", job.id}, job);
    await(job, {});
  }
  fs::remove_all(job_folder(folder));
}

void run_on_slurm(std::span<const Planned> cases, CaseStore& store, const Watcher& watcher,
                  const SlurmOptions& options) {
  if (cases.empty() || interrupted()) return;
  submit(store.folder(), write_tasks(cases, store.folder(), options.most_tasks), options);
  store.folder().begin();
  collect_slurm_job(store, watcher);
}

}  // namespace wisdom::suite
