#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <span>

#include "wisdom/metrics/samples.hpp"
#include "wisdom/runner/measurement.hpp"

// A measurement's calls of its running worker, and what it keeps of their times.
namespace wisdom::runner {
namespace {

using namespace std::chrono_literals;
using record::Status;

constexpr Duration kShortestWarmUp = 150ms;
constexpr Duration kLongFirstPass = 5s;
constexpr int kMostWarmUpPasses = 20;

Duration total(const protocol::Samples& samples) {
  return samples.elapsed.value_or(std::reduce(samples.whole.begin(), samples.whole.end()));
}

/// Adds what a call of a model that generates took to the calls of its batch, under `kGenerationNames`.
void add_generation(const protocol::Samples& samples, std::size_t call, protocol::Samples& of_batch) {
  if (samples.steps.empty()) return;
  const auto& times = samples.generation;
  for (const char* name : {"first_token", "encoder", "decoder"}) {
    if (times.contains(name)) of_batch.generation[name].push_back(times.at(name)[call]);
  }
  if (const int later = of_batch.steps.emplace_back(samples.steps[call]) - 1; later > 0)
    of_batch.generation["later_token"].push_back((times.at("last_token")[call] - times.at("first_token")[call]) /
                                                 later);
}

/// Gives a member of that batch the process's medians. Returns a warning if the calls didn't all do the same work.
std::optional<std::string> keep_generation(const protocol::Samples& of_batch, record::Sentence& sentence) {
  for (const auto& [name, times] : of_batch.generation) {
    // Its batch, or the rest of its beam, may have gone on without it.
    if (name == "later_token" && sentence.answer.output_tokens.value_or(2) < 2) continue;
    sentence.generation[name].emplace_back(std::llround(stats::median(metrics::in_ns(times))));
  }
  if (std::ranges::adjacent_find(of_batch.steps, std::not_equal_to()) == of_batch.steps.end()) return std::nullopt;
  return "An input took more steps in some passes than in others, so output tokens, tokens per second and any scores "
         "rest on one pass's answers. Turn sampling off.";
}

}  // namespace

void Measurement::keep_first_calls(const protocol::Samples& first_pass) {
  // Calls that overlap also wait for each other.
  if (first_pass.elapsed) return;
  std::set<std::pair<std::string_view, std::string_view>> met;
  const auto size = static_cast<std::size_t>(result_.settings.batch);
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    bool is_new = false;
    for (const auto& input : batches_[batch])
      is_new |= met.emplace(input.text, input.pair     ? std::string_view(*input.pair)
                                        : input.digest ? std::string_view(*input.digest)
                                                       : "")
                    .second;
    for (auto member = batch * size;
         is_new && batch > 0 && member < std::min((batch + 1) * size, result_.sentences.size()); ++member)
      result_.sentences[member].first_calls.push_back(first_pass.whole[batch]);
  }
}

Duration Measurement::warm_up(const std::function<void(Duration pass)>& forecast) {
  Inferred first;
  bool told = !forecast;
  session_->listen([&, start = awake_now()](const std::string& /*type*/, const Json& /*message*/) {
    const auto done = std::ssize(first.samples.whole);
    if (told || done == 0 || awake_now() - start < kLongFirstPass) return;
    told = true;
    forecast((awake_now() - start) / done * std::ssize(batches_));
  });
  session_->infer({.batches = batches_, .answers = true}, first);
  session_->listen({});
  keep_first_calls(first.samples);
  if (result_.processes.size() == 1 && !first.answers.empty()) {
    for (std::size_t index = 0; auto& sentence : result_.sentences) sentence.answer = std::move(first.answers[index++]);
  }
  const auto has_length = [&](const auto& sentence) {
    return std::ssize(sentence.answer.token_ids) == result_.settings.length;
  };
  if (result_.settings.length && !std::ranges::all_of(result_.sentences, has_length)) {
    throw WorkerLost(Status::unsupported, "this worker doesn't make inputs of a given length\n  Leave out --length.");
  }
  const int asked = std::clamp(result_.model.info.warm_up_passes.value_or(1), 1, protocol::kMostAskedWarmUpPasses);
  const auto passes = std::max(
      static_cast<int>(std::min<Duration::rep>(kShortestWarmUp / total(first.samples), kMostWarmUpPasses)), asked - 1);
  const auto pauses = std::ssize(batches_) * result_.settings.idle.value_or(Duration());
  Inferred more;
  if (passes > 0) session_->infer({.batches = batches_, .passes = passes}, more);
  warm_bytes_ = session_->connection().look_at_memory().anonymous_bytes();
  return (passes > 0 ? total(more.samples) / passes : total(first.samples)) + pauses;
}

void Measurement::time_batches(std::size_t first, std::size_t count, int passes) {
  const auto idle = result_.settings.idle;
  if (!idle) return time_at_once(first, count, passes);
  for (std::size_t call = 0; call < count * static_cast<std::size_t>(passes); ++call) {
    limits_.pause(*idle);
    time_at_once(first + call % count, 1, 1);
  }
}

void Measurement::time_at_once(std::size_t first, std::size_t count, int passes) {
  const auto chosen = std::span(batches_).subspan(first, count);
  Inferred timed;
  try {
    session_->infer({.batches = {chosen.begin(), chosen.end()}, .passes = passes}, timed);
  } catch (...) {
    keep_samples(first, count, timed.samples);
    throw;
  }
  keep_samples(first, count, timed.samples);
}

void Measurement::keep_samples(std::size_t first, std::size_t count, const protocol::Samples& samples) {
  const auto size = static_cast<std::size_t>(result_.settings.batch);
  auto& process = result_.processes.back();
  if (samples.elapsed) process.elapsed = process.elapsed.value_or(Duration()) + *samples.elapsed;
  // A sum that leaves out some of the calls would make each look cheaper.
  if (!samples.cpu_time && !samples.whole.empty()) process.cpu_time.reset();
  if (samples.cpu_time && (process.cpu_time || metrics::timed_calls(result_, result_.processes.size() - 1) == 0))
    process.cpu_time = process.cpu_time.value_or(Duration()) + *samples.cpu_time;
  for (std::size_t call = 0; call < samples.whole.size(); ++call) {
    const auto batch = first + call % count;
    for (auto member = batch * size; member < std::min((batch + 1) * size, result_.sentences.size()); ++member) {
      result_.sentences[member].samples.back().push_back(samples.whole[call]);
    }
    for (const auto& [name, times] : samples.parts) parts_[batch].parts[name].push_back(times[call]);
    add_generation(samples, call, parts_[batch]);
  }
}

void Measurement::keep_parts() {
  for (std::size_t index = 0; auto& sentence : result_.sentences) {
    const auto& calls = parts_[index++ / static_cast<std::size_t>(result_.settings.batch)];
    const auto warning = keep_generation(calls, sentence);
    if (warning && std::ranges::count(result_.warnings, *warning) == 0) result_.warnings.push_back(*warning);
    for (const auto& [name, times] : calls.parts) {
      sentence.parts[name].emplace_back(std::llround(stats::median(metrics::in_ns(times))));
    }
  }
}

}  // namespace wisdom::runner
