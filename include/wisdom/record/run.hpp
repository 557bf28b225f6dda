#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/protocol/stage.hpp"
#include "wisdom/record/profile.hpp"
#include "wisdom/record/tuning.hpp"

/// What `run.json` holds. docs/record-format.md and the schema describe each field.
namespace wisdom::record {

inline constexpr int kFormat = 1;
/// Of the rules by which a model's files are read. A record that has none is older than these.
inline constexpr int kReading = 2;
/// Only this many sentences keep their vector.
inline constexpr std::size_t kMostVectors = 32;

enum class Status { ok, failed, crashed, timeout, out_of_memory, unsupported, interrupted, not_run };

inline constexpr auto kStatusNames = std::to_array<std::string_view>(
    {"ok", "failed", "crashed", "timeout", "out_of_memory", "unsupported", "interrupted", "not_run"});

[[nodiscard]] constexpr std::string_view name_of(Status status) {
  return kStatusNames[static_cast<std::size_t>(status)];
}

struct Failure {
  std::string stage;  ///< One of the seven, or "inference" for the passes after them.
  std::string message;
  std::optional<std::string> log;  ///< The end of the worker's.
  std::optional<std::string> signal;
  std::optional<int> exit_code;
  protocol::StageTimes stages;  ///< What the process finished, if it never gave an answer.
};

struct Machine {
  std::string host, system, cpu;
  int cpus = 0;   ///< In the affinity mask.
  int cores = 0;  ///< Of those, as many as the cgroup's quota lets us keep busy.
  std::uint64_t memory_bytes = 0;

  auto operator<=>(const Machine&) const = default;
};

struct ModelFile {
  std::string name;
  std::string role;  ///< "weights", or "description" for configuration and tokenizer.
  std::uint64_t bytes = 0;
  std::string identity;

  bool operator==(const ModelFile&) const = default;
};

struct Model {
  protocol::ModelInfo info;
  bool generated = false;  ///< Its weights are random, so its answers mean nothing.
  std::optional<std::string> commit;
  std::vector<ModelFile> files;
  std::optional<int> reading;  ///< See `kReading`.
};

/// A file of code that belongs to no installed package.
struct Module {
  std::string name, path, digest;
};

/// The code that a worker really ran.
struct Imported {
  std::map<std::string, std::string> packages;  ///< Their versions, by the names under which they are installed.
  std::vector<Module> modules;
};

struct Candidates {
  std::size_t count = 0;
  std::string digest;
  std::size_t generated = 0;  ///< Of `count`, those that the worker made up from its vocabulary.

  bool operator==(const Candidates&) const = default;
};

/// Named parts of stages, by the stage's name and then their own.
template <class Time>
using Steps = std::map<std::string, std::map<std::string, Time>>;

/// A fresh process that got as far as its first answer.
struct Process {
  protocol::StageTimes stages;
  std::optional<std::uint64_t> peak_rss_bytes;  ///< With `descendants_bytes`.
  std::optional<std::uint64_t> peak_device_bytes;
  Steps<Duration> steps;
  std::optional<Duration> unstaged;      ///< Of the load, what the worker put in no stage.
  std::optional<double> resident_share;  ///< Of the model's files, in the page cache just before it began.
  std::optional<double> library_share;   ///< Likewise of the interpreter and libraries, under `--cache all-cold`.
  std::optional<Duration> probe;         ///< A fixed piece of work, timed just after it ended.
  std::optional<Duration> elapsed;       ///< Where its timed calls overlapped, the time that they took together.
  std::optional<Duration> cpu_time;      ///< Of all its threads, during all its timed calls.
  /// The peak of what its other processes added. Absent in a record that didn't count them.
  std::optional<std::uint64_t> descendants_bytes;
  std::optional<std::uint64_t> gained_bytes;  ///< Of memory that is no file's, during its timed calls.
  /// Its readings, which part the timed passes as evenly as can be. The first came before them, and the last after.
  std::vector<Duration> yardstick;
};

struct Sentence {
  std::string text;
  std::optional<std::string> pair;  ///< The second text.
  protocol::Answer answer;
  std::vector<std::vector<Duration>> samples;               ///< For each process, a latency for each pass.
  std::map<std::string, std::vector<Duration>> parts;       ///< For each part, a median for each process with samples.
  std::map<std::string, std::vector<Duration>> generation;  ///< Likewise, for those of `kGenerationNames` that it has.
  std::optional<std::string> reference;                     ///< The right answer.
  /// For each process, the first time that it met this input. Empty for an input of the process's very first call.
  std::vector<Duration> first_calls;
  std::optional<std::string> digest;  ///< Of its file or conversation, which the text only names.
};

/// Marks one side of a paired comparison. Its n-th process took turns with the other side's.
struct Pairing {
  std::string id;  ///< The same on both sides.
  std::string side;
  std::vector<std::string> vs;  ///< The settings whose difference is under test.
  int looks = 1;                ///< How many tests its looks at the data are worth. Each has that share of the risk.
  std::vector<std::string> thresholds;
  std::optional<double> min_agreement;
  /// Its latency is judged call by call, and it could have stopped after any pair. Not so in version 0.1.0.
  bool by_call = false;
};

/// An earlier try at a case, which didn't end ok.
struct Attempt {
  Status status = Status::failed;
  Failure failure;
  std::optional<std::string> started;
  std::optional<Duration> elapsed;
};

/// What it takes to run a case of a suite or matrix again.
struct Source {
  JsonText settings;  ///< As they were written.
  std::string directory;
  std::string fingerprint;  ///< Of the settings and the inputs' content, so that a change shows.
};

struct Case {
  std::string id;
  std::map<std::string, std::string> labels;  ///< The suite's own, for grouping.
  std::optional<std::string> expect_failure;  ///< Why the suite expects it not to end ok.
  Status status = Status::not_run;
  std::optional<Failure> failure;
  Settings settings;  ///< With the threads and repeats that were used.
  std::optional<std::string> started;
  std::optional<Duration> elapsed;
  std::optional<Machine> machine;
  std::optional<protocol::EngineInfo> engine;
  std::optional<Imported> imported;
  std::optional<std::map<std::string, std::string>> environment;  ///< The inherited variables that bear on speed.
  Model model;
  std::optional<Candidates> candidates;
  std::optional<std::string> medium;         ///< "image" or "audio", where the inputs are files.
  std::optional<std::string> body_digest;    ///< Of what `--body` held.
  std::optional<std::uint32_t> prompt_seed;  ///< Of the words that went before each prompt, if any did.
  std::optional<double> other_cores;         ///< How many of the machine's CPUs other programs kept busy, on average.
  std::optional<int> yardstick_version;
  std::optional<Pairing> pairing;
  std::optional<std::string> paired_run;  ///< The same for the cases of one `run --paired`.
  std::optional<Source> source;
  std::vector<Attempt> attempts;
  std::optional<std::string> first_finding;  ///< Against a baseline, if it was measured again because of that.
  std::optional<std::string> log_file;       ///< Within the folder of results.
  std::optional<Profile> profile;
  std::vector<Profile> more_profiles;  ///< Of a side of a pair, which took turns with the other side's.
  std::vector<Process> processes;
  std::vector<Sentence> sentences;
  std::vector<std::string> warnings;              ///< Those that the samples cannot show; `Summary` has them all.
  std::map<std::string, double> scores;           ///< Of the answers against the references, by a metric's key.
  std::map<std::string, std::string> signatures;  ///< sacreBLEU's, for the scores that it defines.
};

/// Which of the parts into which a suite was dealt a run holds: one, or several once they are merged.
struct Shard {
  std::set<int> indices;  ///< From 1.
  int count = 1;
  std::string suite;  ///< A digest of the whole suite's ids.
};

/// Who made a record, when and how.
struct Origin {
  std::string version;
  std::string started;
  std::vector<std::string> command;
  std::optional<std::string> commit;  ///< Of the repository that the command ran in.
  std::optional<Shard> shard;
  std::vector<std::string> warnings;  ///< About the run as a whole.
  std::optional<Tuning> tuning;
};

struct Run {
  Origin origin;
  std::vector<Case> cases;
};

[[nodiscard]] bool same_input(const Sentence& one, const Sentence& other);

/// The text, or both texts of a pair with a bar between. Each gets its share of `width`, in columns.
[[nodiscard]] std::string input_text(const Sentence& sentence, std::size_t width = SIZE_MAX);

/// Whether it was interrupted or never began, which says nothing about its model.
[[nodiscard]] bool never_ended(const Case& result);

/// Whether the case didn't end ok, and the suite didn't expect that.
[[nodiscard]] bool failed_unexpectedly(const Case& result);

/// The time in UTC, as ISO 8601 to the second.
[[nodiscard]] std::string timestamp();

}  // namespace wisdom::record
