#include <fmt/format.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/suite/executors.hpp"

namespace wisdom::suite {
namespace {

using record::Status;

constexpr std::size_t kLongestLogBytes = 1'000'000;

/// The end of what a case's workers print.
class Log {
 public:
  void add(std::string_view more) {
    text_ += more;
    if (text_.size() > 2 * kLongestLogBytes) record::keep_end(text_, kLongestLogBytes);
  }

  void save(record::Case& result, ResultsFolder& folder) const {
    if (text_.empty()) return;
    result.log_file =
        folder.add_log(result.id, fmt::format("=== {}, {}: {}\n{}\n", result.id, result.started.value_or(""),
                                              name_of(result.status), record::log_without_credentials(text_)));
  }

 private:
  std::string text_;
};

void save_trace(record::Case& result, std::string trace, ResultsFolder& folder) {
  if (!result.profile || trace.empty()) return;
  try {
    result.profile->trace_file = folder.write_trace(result, std::move(trace));
  } catch (const Error& error) {
    result.profile->notes.emplace_back(error.what());
  }
}

record::Case attempt(const Planned& planned, ResultsFolder& folder, runner::Observer observer) {
  Log log;
  observer.log = [&](std::string_view text) { log.add(text); };
  observer.measuring = [&] { folder.begin(); };
  std::string trace;
  observer.trace = [&](std::string text) { trace = std::move(text); };
  const InDirectory inside(planned.source.directory);
  auto result = run_case(planned.job, observer);
  planned.mark(result);
  log.save(result, folder);
  save_trace(result, std::move(trace), folder);
  return result;
}

bool worth_retrying(const record::Case& result) {
  return failed_unexpectedly(result) && !never_ended(result) && result.status != Status::unsupported;
}

}  // namespace

void run_here(std::span<const Planned> cases, CaseStore& store, const Watcher& watcher) {
  const auto start = awake_now();
  Progress progress{.total = cases.size()};
  const auto now = [&] {
    progress.elapsed = awake_now() - start;
    return progress;
  };
  for (const auto& planned : cases) {
    const runner::Observer observer{
        .download = watcher.download,
        .activity = [&](const std::string& activity) { watcher.activity(now(), planned.job.id, activity); },
        .advice =
            [&](const std::string& advice) {
              watcher.advice(cases.size() > 1 ? planned.job.id + ": " + advice : advice);
            }};
    const auto done_before = progress.done;
    for (int retries = planned.job.settings.retries.value_or(0); progress.done == done_before && !interrupted();
         --retries) {
      const auto result = attempt(planned, store.folder(), observer);
      if (retries == 0 || !worth_retrying(result)) ++progress.done;
      if (progress.done > 0) progress.left = now().elapsed / progress.done * (progress.total - progress.done);
      try {
        watcher.finished(now(), store.keep(result));
      } catch (const Error& error) {
        watcher.unsaved(result);
        throw Error(Fault::input, error.what(),
                    progress.total > 1 ? "Finished cases are saved, and a suite goes on from them with --resume." : "");
      }
    }
  }
}

}  // namespace wisdom::suite
