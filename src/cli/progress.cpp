#include "progress.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "wisdom/analysis/figures.hpp"
#include "wisdom/analysis/names.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/report/views/case_view.hpp"

namespace wisdom::cli {
namespace {

using report::Paragraph;
using report::Tone;

/// "1:02:03"
std::string clock_time(Duration time) {
  const auto seconds = std::chrono::round<std::chrono::seconds>(time).count();
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string prefix(const suite::Progress& progress) {
  if (progress.total == 0) return fmt::format("[{}]", clock_time(progress.elapsed));
  const auto left =
      progress.left && progress.done < progress.total ? fmt::format(", about {} left", clock_time(*progress.left)) : "";
  return fmt::format("[{}/{} done in {}{}]", progress.done, progress.total, clock_time(progress.elapsed), left);
}

void show_progress(const suite::Progress& progress, const std::string& id, const std::string& activity) {
  if (progress.total == 1) {
    show_activity(activity);
  } else if (progress.total == 0 || has_live_progress()) {
    show_activity(fmt::format("{} {}: {}", prefix(progress), id, activity));
  }
}

void show_finished(const suite::Progress& progress, const record::Case& result) {
  if (progress.total == 1 && progress.done == 1) return;
  const auto figures =
      result.failure
          ? ""
          : fmt::format(", load {}, {} {}", format_ns(stats::median(metrics::kLoad.values(result))),
                        analysis::input_noun(result), format_ns(stats::median(metrics::kLatency.values(result))));
  tell(
      {Paragraph{fmt::format("{} {}: {}{}", prefix(progress), printable(result.id), analysis::outcome(result), figures),
                 failed_unexpectedly(result) ? Tone::bad : Tone::plain}});
}

void show_advice(const std::string& advice) { tell({Paragraph{advice}}); }

}  // namespace

hub::Progress console_progress() { return {show_download, show_advice}; }

runner::Observer console_observer() {
  return {.download = console_progress(), .activity = show_activity, .advice = show_advice};
}

suite::Watcher console_watcher() {
  return {console_progress(), show_progress, show_finished,
          [](const record::Case& result) { tell(report::case_view(result, kSentencesOnScreen)); }, show_advice};
}

report::Document warnings_view(std::span<const std::string> warnings) {
  report::Document document;
  for (const auto& warning : warnings) document.emplace_back(Paragraph{"warning: " + warning, Tone::warning});
  return document;
}

void tell_warnings(std::span<const std::string> warnings) {
  for (const auto& warning : warnings_view(warnings)) tell({warning});
}

}  // namespace wisdom::cli
