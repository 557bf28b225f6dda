#include "wisdom/runner/measurement.hpp"

#include <algorithm>

#include "as_asked.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/hub/messages.hpp"
#include "wisdom/quality/scores.hpp"
#include "wisdom/system/probe.hpp"

namespace wisdom::runner {
namespace {

using namespace std::chrono_literals;
using protocol::Stage;
using record::Status;

/// The probe takes a fortieth of the process's time, within these bounds.
constexpr Duration kShortestProbe = 1ms;
constexpr Duration kLongestProbe = 60ms;

}  // namespace

Measurement::Measurement(Job job)
    : job_(std::move(job)),
      choice_(job_.settings),
      result_{
          .id = job_.id, .settings = job_.settings, .started = record::timestamp(), .machine = system::this_machine()},
      prefixes_(job_.settings) {
  if (!result_.settings.threads) result_.settings.threads = system::this_machine().cores;
  if (const auto given = job_.workload->candidates.size(); given > 0) {
    const auto count = std::max(given, static_cast<std::size_t>(job_.settings.candidate_count.value_or(0)));
    result_.candidates = {count, digest(job_.workload->candidates), count - given};
  }
  if (!is_attached(job_.settings)) result_.environment = backends::inherited_tuning(job_.settings);
  if (const auto& body = job_.workload->body) result_.body_digest = digest(std::array{*body});
  take_inputs(job_.workload);
}

void Measurement::take_inputs(std::shared_ptr<const inputs::Workload> workload) {
  workload_ = std::move(workload);
  batches_ = inputs::make_batches(workload_->inputs, static_cast<std::size_t>(job_.settings.batch));
  result_.medium = workload_->medium;
  result_.sentences.clear();
  for (const auto& input : workload_->inputs)
    result_.sentences.push_back({.text = input.text, .pair = input.pair, .digest = input.digest});
  for (std::size_t at = 0; const auto& reference : workload_->references) result_.sentences[at++].reference = reference;
  add_new(result_.warnings, workload_->warnings);
}

bool Measurement::attempt(const std::function<void()>& steps) {
  if (result_.failure) return false;
  try {
    throw_if_interrupted();
    const auto inside = enter();
    steps();
  } catch (const Interrupted&) {
    fail({Status::interrupted, "interrupted; what was measured until then is kept"});
  } catch (const WorkerLost& lost) {
    fail(lost);
  } catch (const Error& error) {
    const bool refused = error.fault() == Fault::unsupported || error.fault() == Fault::unsuited;
    fail({refused ? Status::unsupported : Status::failed, error.what()});
  } catch (const std::system_error& error) {
    fail({Status::failed, error.what()});
  }
  return !result_.failure;
}

std::optional<InDirectory> Measurement::enter() const {
  if (!job_.directory) return std::nullopt;
  return std::optional<InDirectory>(std::in_place, *job_.directory);
}

void Measurement::start_process() {
  while (result_.processes.empty()) {
    try {
      return start_chosen();
    } catch (const WorkerLost& lost) {
      choice_.refused(lost, session_ && session_->has_loaded());
    }
    session_.reset();
    resolving_.reset();
    result_.engine.reset();
    get_files(Observer(observer_));
  }
  start_chosen();
}

void Measurement::start_chosen() {
  if (cache_.needs_survey()) {
    launch(time_resolve().paths);
    cache_.finish_survey(*session_);
    release_worker();
  }
  record::Process process;
  // Our own clock times two of the stages, and a suspension would count in them.
  for (int resumed = -1; std::exchange(resumed, times_resumed()) != times_resumed();) {
    session_.reset();
    const auto resolved = time_resolve();
    cache_.ready(process);  // After resolving, which reads some of these files.
    launch(resolved.paths);
  }
  check_unchanged();
  process.stages = stages_so_far();
  process.steps = session_->steps();
  process.unstaged = session_->unstaged();
  result_.processes.push_back(process);
  for (auto& sentence : result_.sentences) sentence.samples.emplace_back();
  parts_.assign(batches_.size(), {});
  answered_ = true;
}

void Measurement::launch(const protocol::ModelPaths& paths) {
  backends::require_backend(result_.settings);
  auto request = load_request(result_.settings, paths_ = paths, *workload_);
  request.settings.profile = false;
  auto command = backends::worker_command(result_.settings);
  if (cache_.needs_survey()) command.environment[protocol::kListOpenedVariable] = "1";
  auto& session = session_.emplace(command, limits_);
  if (cache_.needs_survey()) cache_.listen_to(session);
  result_.engine = session.greet();
  session.load(request);
  keep_description(result_, session, paths);
  check_obeyed(result_);
  if (result_.model.info.prompt_cache == protocol::kCacheEvaded) result_.prompt_seed = prefixes_.seed();
  if (auto fitted = inputs::fit_workload(workload_, result_.model.info); fitted != workload_)
    take_inputs(std::move(fitted));
  session.infer_first(with_prefixes({batches_.data(), 1}, Prefixes::Use::first_answer).front());
}

void Measurement::release_worker() {
  session_->quit();
  session_.reset();
}

void Measurement::restore_worker() { launch(backends::resolve(result_.settings, hub::Network::none).paths); }

void Measurement::keep_memory() {
  auto& connection = session_->connection();
  const auto own = system::resident_memory(connection.measured());
  if (!own || !session_->runs_model()) return;
  const auto& watch = connection.look_at_memory();
  auto& process = result_.processes.back();
  process.descendants_bytes = watch.peak_bytes();
  process.peak_rss_bytes = own->peak_bytes + watch.peak_bytes();
  if (const auto before = std::exchange(warm_bytes_, std::nullopt))
    process.gained_bytes = watch.anonymous_bytes() - std::min(watch.anonymous_bytes(), *before);
}

void Measurement::end_process() {
  if (other_sides_prefixes_ && result_.prompt_seed) answer_other_sides_prompts();
  check_unchanged();
  auto& process = result_.processes.back();
  keep_memory();
  keep_description(result_, *session_, paths_);
  if (!clock_doubt_) clock_doubt_ = session_->clock_check().doubt(result_.settings);
  process.peak_device_bytes = session_->peak_device_bytes();
  const Duration lived = Clock::now() - session_->connection().process().spawned();
  if (result_.processes.size() == 1) result_.imported = session_->imported();
  release_worker();
  keep_parts();
  answered_ = false;
  resolving_.reset();
  // Our own machine's speed may say nothing about that of a running server.
  if (is_attached(result_.settings)) return;
  process.probe = system::run_probe(std::min(*result_.settings.threads, system::this_machine().cores),
                                    std::clamp(lived / 40, kShortestProbe, kLongestProbe));
}

void Measurement::pause() {
  if (session_) session_->connection().process().stop_all();
  paused_ = awake_now();
}

void Measurement::resume() {
  if (!paused_) return;
  const Duration waited = awake_now() - *std::exchange(paused_, std::nullopt);
  limits_.start += waited;
  if (!session_) return;
  session_->connection().extend(waited);
  session_->connection().process().continue_all();
}

protocol::StageTimes Measurement::stages_so_far() const {
  auto stages = session_ ? session_->stages() : protocol::StageTimes();
  const bool found_by_us = result_.settings.model && !result_.settings.serve && !result_.settings.url;
  if (resolving_ && found_by_us) stages[Stage::resolve] = *resolving_;
  return stages;
}

void Measurement::fail(const WorkerLost& lost) {
  result_.status = lost.status;
  auto& failure = result_.failure.emplace(record::Failure{.stage = resolving_ ? "startup" : "resolve",
                                                          .message = hub::with_model_names(lost.what()),
                                                          .signal = lost.signal,
                                                          .exit_code = lost.exit_code});
  if (answered_) {
    keep_parts();
  } else {
    failure.stages = stages_so_far();
  }
  if (!session_) return;
  failure.stage = session_->stage();
  // Only these leave the worker alive, and its peak to be read.
  if (answered_ && (lost.status == Status::interrupted || lost.status == Status::timeout)) {
    keep_memory();
  }
  if (const auto log = session_->connection().end_and_take_log(); !log.empty())
    failure.log = hub::with_model_names(log);
  session_.reset();
}

record::Case Measurement::finish() {
  resume();
  if (!result_.failure) result_.status = Status::ok;
  auto& notes = result_.model.info.notes;
  if (!result_.processes.empty()) {
    choice_.explain(result_.model.info);
    add_new(notes, file_notes_);
    add_new(notes, workload_->notes);
    if (workload_ != job_.workload && !workload_->medium)
      result_.model.info.corrections.emplace_back("a model for pairs gets built-in pairs");
    if (backends::is_served(result_.settings)) remark_on_server(result_);
    remark_on_defaults(result_, job_.settings, *workload_);
  }
  if (job_.settings.revalidate) {
    notes.emplace_back(
        "resolve has one request for each file, as hf_hub_download makes; a recent from_pretrained makes one for the "
        "revision.");
  }
  // A user's server has the threads that its own command gives it.
  if ((job_.settings.serve || job_.settings.url) && !job_.settings.given.contains("threads"))
    result_.settings.threads.reset();
  if (clock_doubt_) result_.warnings.push_back(*clock_doubt_);
  cache_.describe(result_);
  result_.elapsed = awake_now() - limits_.start;
  // A server that we didn't start would count among the other programs.
  if (!result_.failure && (!backends::is_served(result_.settings) || result_.processes.back().peak_rss_bytes))
    result_.other_cores = neighbours_.other_cores();
  if (!result_.failure && has_references(result_.settings)) quality::add_scores(result_);
  name_models_in_remarks(result_);
  return std::move(result_);
}

}  // namespace wisdom::runner
