#include <algorithm>

#include <fmt/format.h>

#include "as_asked.hpp"
#include "forecast.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/server.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/runner/measurement.hpp"

namespace wisdom::runner {
namespace {

constexpr Duration kTimedPerProcess = std::chrono::milliseconds(1500);
/// More would swell the record of a fast model, and narrow no interval: the process is the sample.
constexpr std::size_t kMostSamplesPerProcess = 1200;

/// A server may repeat its request in an error or a log.
void hide_secrets_in_body(const Json& body) {
  if (!body.is_structured()) return;
  for (const auto& [name, value] : body.items()) {
    if (value.is_string()) record::hide_secrets_in_variable(fmt::format("{}={}", name, value.get<std::string>()));
    hide_secrets_in_body(value);
  }
}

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
  if (job.workload->body) hide_secrets_in_body(Json::parse(*job.workload->body));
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
  name_models_in_remarks(result);
  if (!backends::is_served(result.settings)) return;
  backends::describe_server(result, paths, session.connection().start_of_log());
  auto& info = result.model.info;
  add_new(info.notes, std::exchange(info.notes, earlier.notes));
  add_new(info.warnings, std::exchange(info.warnings, earlier.warnings));
}

record::Case finish_and_profile(Measurement& measurement, const Observer& observer) {
  auto result = measurement.finish();
  if (result.settings.profile && !result.failure) {
    observer.activity("the profiled process");
    result.profile = profile_case(result, measurement, observer);
  }
  return result;
}

CaseRun::CaseRun(Job job, Observer observer) : measurement_(std::move(job)), observer_(std::move(observer)) {}

CaseRun::~CaseRun() = default;

bool CaseRun::run_process() {
  measurement_.resume();
  const bool ok = measurement_.attempt([&] { measure(); });
  measurement_.pause();
  return ok && process_ < measurement_.result().settings.processes;
}

void CaseRun::measure() {
  auto& settings = measurement_.result().settings;
  if (!forecast_) {
    measurement_.get_files(observer_);
    forecast_ = std::make_unique<Forecast>(settings, observer_);
  }
  auto& forecast = *forecast_;
  forecast.begin_process(++process_);
  measurement_.start_process();
  observer_.measuring();
  forecast.mark();
  const auto pass =
      measurement_.warm_up([&](Duration first) { forecast.expect(first * (1 + settings.repeats.value_or(1))); });
  if (!settings.repeats) {
    const auto calls_in_passes = measurement_.batch_count() * static_cast<std::size_t>(settings.processes);
    settings.repeats = std::max(choose_repeats(kTimedPerProcess, pass, measurement_.result().sentences.size()),
                                passes_for(metrics::calls_needed(settings.budget), calls_in_passes));
  }
  forecast.mark();
  if (settings.idle) {
    const auto calls = static_cast<double>(measurement_.batch_count()) * *settings.repeats;
    observer_.activity(fmt::format("process {} of {}, with {} of pauses", process_, settings.processes,
                                   format_ns(calls * static_cast<double>(settings.idle->count()))));
  }
  forecast.expect(std::min(pass, kLongestDuration / *settings.repeats) * *settings.repeats);
  measurement_.time_beside_yardstick(*settings.repeats, pass);
  measurement_.end_process();
}

record::Case run_case(Job job, const Observer& observer) {
  CaseRun run(std::move(job), observer);
  while (run.run_process()) {
  }
  return run.finish();
}

}  // namespace wisdom::runner
