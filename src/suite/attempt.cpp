#include "attempt.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/record/credentials.hpp"

namespace wisdom::suite {
namespace {

constexpr std::size_t kLongestLogBytes = 1'000'000;

}  // namespace

Execution::Execution(std::span<const Planned> cases, CaseStore& store, const Watcher& watcher)
    : store_(store), watcher_(watcher), total_(cases.size()) {}

Progress Execution::now() const {
  Progress progress{.done = done_, .total = total_, .elapsed = awake_now() - start_};
  auto done = static_cast<double>(done_);
  for (const auto& [id, share] : open_shares_) done += share;
  if (total_ > 0) progress.share = done / static_cast<double>(total_);
  if (done > 0)
    progress.left =
        std::chrono::round<Duration>(progress.elapsed * std::max(static_cast<double>(total_) / done - 1, 0.0));
  return progress;
}

void Execution::keep(const record::Case& result, bool the_last) {
  open_shares_.erase(result.id);
  done_ += the_last ? 1 : 0;
  try {
    watcher_.finished(now(), store_.keep(result));
  } catch (const Error& error) {
    watcher_.unsaved(result);
    throw Error(Fault::input, error.what(),
                total_ > 1 ? "Finished cases are saved, and a suite goes on from them with --resume." : "");
  }
}

Attempt::Attempt(const Planned& planned, Execution& execution) : planned_(planned), folder_(execution.store_.folder()) {
  const auto& watcher = execution.watcher_;
  const auto& id = planned.job.id;
  observer_ = {
      .download = watcher.download,
      .activity = [&](const std::string& activity) { watcher.activity(execution.now(), id, activity); },
      .log =
          [this](std::string_view text) {
            log_ += text;
            if (log_.size() > 2 * kLongestLogBytes) record::keep_end(log_, kLongestLogBytes);
          },
      .trace = [this](std::string text) { trace_ = std::move(text); },
      .advice = [&](const std::string& advice) { watcher.advice(execution.total_ > 1 ? id + ": " + advice : advice); },
      .measuring = [this] { folder_.begin(); }};
}

record::Case Attempt::completed(record::Case result) {
  planned_.mark(result);
  if (!log_.empty()) {
    result.log_file =
        folder_.add_log(result.id, fmt::format("=== {}, {}: {}\n{}\n", result.id, result.started.value_or(""),
                                               name_of(result.status), record::log_without_credentials(log_)));
  }
  if (!result.profile || trace_.empty()) return result;
  try {
    result.profile->trace_file = folder_.write_trace(result, std::move(trace_));
  } catch (const Error& error) {
    result.profile->notes.emplace_back(error.what());
  }
  return result;
}

}  // namespace wisdom::suite
