#include <algorithm>

#include <fmt/format.h>

#include "as_asked.hpp"
#include "forecast.hpp"
#include "profile.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/server.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/runner/measurement.hpp"

namespace wisdom::runner {
namespace {

constexpr Duration kTimedPerProcess = std::chrono::milliseconds(1500);
/// More would swell the record of a fast model, and narrow no interval: the process is the sample.
constexpr std::size_t kMostSamplesPerProcess = 1200;

}  // namespace

int choose_repeats(Duration time, Duration pass, std::size_t sentences) {
  const auto most = static_cast<Duration::rep>(kMostSamplesPerProcess / sentences);
  return static_cast<int>(std::max<Duration::rep>(std::min((time + pass / 2) / pass, most), 1));
}

int passes_for(std::size_t calls, std::size_t calls_in_pass) {
  return static_cast<int>((calls + calls_in_pass - 1) / calls_in_pass);
}

Job make_job(const Settings& settings) {
  backends::check_settings(settings);
  std::ignore = backends::own_command(settings);
  if (settings.script) std::ignore = read_file(*settings.script, Fault::input);
  Job job{record::without_credentials(case_id(settings)), settings,
          std::make_shared<inputs::Workload>(inputs::read_workload(settings))};
  if (!settings.worker) job.settings.backend = backends::backend_of(settings).name;
  return job;
}

protocol::LoadRequest load_request(const Settings& settings, const protocol::ModelPaths& paths,
                                   const inputs::Workload& workload) {
  return {.settings = settings,
          .paths = paths,
          .candidates = workload.candidates,
          .conversations = workload.has_conversations(),
          .server = backends::is_served(settings) ? std::optional(backends::plan_server(settings, paths, workload))
                                                  : std::nullopt};
}

void keep_description(record::Case& result, Session& session, const protocol::ModelPaths& paths) {
  const auto earlier = std::exchange(result.model.info, session.model());
  result.engine = session.engine();
  if (!backends::is_served(result.settings)) return;
  backends::describe_server(result, paths, session.connection().start_of_log());
  auto& info = result.model.info;
  add_new(info.notes, std::exchange(info.notes, earlier.notes));
  add_new(info.warnings, std::exchange(info.warnings, earlier.warnings));
}

record::Case run_case(Job job, const Observer& observer) {
  Measurement measurement(std::move(job));
  measurement.attempt([&] {
    auto& settings = measurement.result().settings;
    measurement.get_files(observer);
    Forecast forecast(settings, observer);
    for (int process = 1; process <= settings.processes; ++process) {
      forecast.begin_process(process);
      measurement.start_process();
      observer.measuring();
      forecast.mark();
      const auto pass =
          measurement.warm_up([&](Duration first) { forecast.expect(first * (1 + settings.repeats.value_or(1))); });
      if (!settings.repeats) {
        const auto calls_in_passes = measurement.batch_count() * static_cast<std::size_t>(settings.processes);
        settings.repeats = std::max(choose_repeats(kTimedPerProcess, pass, measurement.result().sentences.size()),
                                    passes_for(metrics::calls_needed(settings.budget), calls_in_passes));
      }
      forecast.mark();
      if (settings.idle) {
        const auto calls = static_cast<double>(measurement.batch_count()) * *settings.repeats;
        observer.activity(fmt::format("process {} of {}, with {} of pauses", process, settings.processes,
                                      format_ns(calls * static_cast<double>(settings.idle->count()))));
      }
      forecast.expect(std::min(pass, kLongestDuration / *settings.repeats) * *settings.repeats);
      measurement.time_batches(0, measurement.batch_count(), *settings.repeats);
      measurement.end_process();
    }
  });
  auto result = measurement.finish();
  if (result.settings.profile && !result.failure) {
    observer.activity("the profiled process");
    result.profile = profile_case(result, measurement, observer);
  }
  return result;
}

}  // namespace wisdom::runner
