#include "progress.hpp"

#include <memory>

#include <fmt/format.h>

#include "console.hpp"
#include "wisdom/analysis/case_names.hpp"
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

void show_progress(const suite::Progress& progress, const std::string& name, const std::string& activity) {
  if (progress.total == 1) {
    show_activity(activity, progress.share);
  } else if (progress.total == 0) {
    show_activity(fmt::format("{} {}: {}", prefix(progress), name, activity), progress.share);
  } else if (has_live_progress()) {
    // The name is last, since a narrow terminal cuts the end.
    const auto left = progress.left ? fmt::format(", {} left", clock_time(*progress.left)) : "";
    show_activity(fmt::format("{}/{} done{} · {} · {}", progress.done, progress.total, left, activity, name),
                  progress.share);
  }
}

void show_finished(const suite::Progress& progress, const std::string& name, const record::Case& result) {
  if (progress.total == 1 && progress.done == 1) return;
  if (has_live_progress() && !result.failure) return show_progress(progress, name, "finished");
  const auto figures =
      result.failure
          ? ""
          : fmt::format(", load {}, {} {}", format_ns(stats::median(metrics::kLoad.values(result))),
                        analysis::input_noun(result), format_ns(stats::median(metrics::kLatency.values(result))));
  tell({Paragraph{fmt::format("{} {}: {}{}", prefix(progress), printable(name), analysis::outcome(result), figures),
                  failed_unexpectedly(result) ? Tone::bad : Tone::plain}});
}

void show_advice(const std::string& advice) { tell({Paragraph{advice}}); }

}  // namespace

hub::Progress console_progress() { return {show_download, show_advice}; }

runner::Observer console_observer() {
  const auto share = std::make_shared<std::optional<double>>();
  return {.download = console_progress(),
          .activity = [share](const std::string& activity) { show_activity(activity, std::exchange(*share, {})); },
          .advice = show_advice,
          .share_done = [share](double done) { *share = done; }};
}

suite::Watcher console_watcher(std::span<const suite::Planned> cases) {
  const auto names = analysis::CaseNames::of(cases, [](const suite::Planned& planned) { return planned.job.id; });
  return {console_progress(),
          [names](const suite::Progress& progress, const std::string& id, const std::string& activity) {
            show_progress(progress, names(id), activity);
          },
          [names](const suite::Progress& progress, const record::Case& result) {
            show_finished(progress, names(result.id), result);
          },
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
