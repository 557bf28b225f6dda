#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <span>

#include <fmt/format.h>

#include "as_asked.hpp"
#include "wisdom/core/pattern.hpp"
#include "wisdom/core/unicode.hpp"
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

/// Likewise, of a server's reply.
void add_reply(const protocol::Reply& reply, protocol::Samples& of_batch) {
  const auto add = [&](const char* name, std::optional<Duration> time) {
    if (time > Duration()) of_batch.generation[name].push_back(*time);
  };
  add("first_token", reply.first_token);
  add("later_token", reply.later_token);
  add("longest_gap", reply.longest_gap);
  add(protocol::kOverhead, reply.overhead);
  if (reply.tokens) of_batch.steps.push_back(*reply.tokens);
}

/// Gives a member of that batch the process's medians. Returns whether the calls all did the same work.
bool keep_generation(const protocol::Samples& of_batch, record::Sentence& sentence) {
  for (const auto& [name, times] : of_batch.generation) {
    // Its batch, or the rest of its beam, may have gone on without it.
    if (name == "later_token" && sentence.answer.output_tokens.value_or(2) < 2) continue;
    sentence.generation[name].push_back(
        name == "longest_gap" ? std::ranges::max(times) : Duration(std::llround(stats::median(metrics::in_ns(times)))));
  }
  return std::ranges::adjacent_find(of_batch.steps, std::not_equal_to()) == of_batch.steps.end();
}

std::string uneven_work(const record::Case& result) {
  return fmt::format(
      "An input took more steps in some passes than in others, so output tokens, tokens per second and any scores "
      "rest on one pass's answers. {}",
      result.prompt_seed ? "Each prefix leads to another answer: lower --max-new-tokens until all reach it."
                         : "Turn sampling off.");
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
         is_new && batch > 0 && member < std::min((batch + 1) * size, result_.sentences.size()); ++member) {
      auto& sentence = result_.sentences[member];
      sentence.first_calls.push_back(first_pass.whole[batch]);
      if (const auto time = first_pass.replies.empty() ? std::nullopt : first_pass.replies[batch].first_token)
        sentence.generation[protocol::kFirstTokenWhenNew].push_back(*time);
    }
  }
}

void Measurement::share_prefixes(Measurement& other) {
  const auto& ours = job_.settings;
  const auto& theirs = other.job_.settings;
  (is_attached(ours) ? other.prefixes_ : prefixes_) = is_attached(ours) ? prefixes_ : other.prefixes_;
  // One server would answer the second side from what the first has just left in its cache.
  const auto origin = [](const std::string& url) {
    return replace_all(find_pattern("^https?://([^/]*@)?([^/?]+)", lower(url))[2], "localhost", "127.0.0.1");
  };
  if (is_attached(ours) && is_attached(theirs) && origin(*ours.url) == origin(*theirs.url) &&
      ours.model == theirs.model)
    other.other_sides_prefixes_ = std::exchange(other.prefixes_, prefixes_.apart());
}

void Measurement::match_prompts(Measurement& other) {
  if (!result_.prompt_seed && !other.result_.prompt_seed) return;
  for (auto* side : {this, &other}) {
    if (side->result_.model.info.prompt_cache == protocol::kCacheOff) side->result_.prompt_seed = prefixes_.seed();
  }
}

std::vector<protocol::Batch> Measurement::with_prefixes(std::span<const protocol::Batch> batches, Prefixes::Use use) {
  std::vector<protocol::Batch> sent(batches.begin(), batches.end());
  for (auto& batch : sent) {
    if (result_.prompt_seed) batch.front().prefix = prefixes_.next(use);
  }
  return sent;
}

void Measurement::infer(std::span<const protocol::Batch> batches, int passes, Prefixes::Use use, Inferred& inferred) {
  const bool answers = use == Prefixes::Use::answers;
  if (!result_.prompt_seed || passes == 1)
    return session_->infer({with_prefixes(batches, use), passes, answers}, inferred);
  for (int pass = 0; pass < passes; ++pass) {
    Inferred one;
    session_->infer({with_prefixes(batches, use)}, one);
    inferred.samples.append(one.samples);
  }
}

/// Only so that the answers can be compared. They may come from the cache, so no time or count is kept.
/// It must follow the other side's own calls, or those would come from the cache instead.
void Measurement::answer_other_sides_prompts() {
  const auto own = std::exchange(prefixes_, *std::exchange(other_sides_prefixes_, std::nullopt));
  Inferred same;
  infer(batches_, 1, Prefixes::Use::answers, same);
  prefixes_ = own;
  for (std::size_t index = 0; auto& answer : same.answers) result_.sentences[index++].answer.output = answer.output;
}

Duration Measurement::warm_up(const std::function<void(Duration pass)>& forecast) {
  Inferred first{.most_vectors = job_.most_vectors};
  bool told = !forecast;
  session_->listen([&, start = awake_now()](const std::string& /*type*/, const Json& /*message*/) {
    const auto done = std::ssize(first.samples.whole);
    if (told || done == 0 || awake_now() - start < kLongFirstPass) return;
    told = true;
    forecast((awake_now() - start) / done * std::ssize(batches_));
  });
  infer(batches_, 1, Prefixes::Use::answers, first);
  session_->listen({});
  keep_first_calls(first.samples);
  if (result_.processes.size() == 1 && !first.answers.empty()) {
    for (std::size_t index = 0; auto& sentence : result_.sentences) sentence.answer = std::move(first.answers[index++]);
  }
  const auto has_length = [&](const auto& sentence) {
    return std::ssize(sentence.answer.token_ids) == result_.settings.length;
  };
  // A server's client warns by itself, since it has only the server's count.
  if (result_.settings.length && first.samples.replies.empty() && !std::ranges::all_of(result_.sentences, has_length)) {
    throw WorkerLost(Status::unsupported, "this worker doesn't make inputs of a given length\n  Leave out --length.");
  }
  const int asked = std::clamp(result_.model.info.warm_up_passes.value_or(1), 1, protocol::kMostAskedWarmUpPasses);
  const auto passes = std::max(
      static_cast<int>(std::min<Duration::rep>(kShortestWarmUp / total(first.samples), kMostWarmUpPasses)), asked - 1);
  const auto pauses = std::ssize(batches_) * result_.settings.idle.value_or(Duration());
  Inferred more;
  if (passes > 0) infer(batches_, passes, Prefixes::Use::warm_up, more);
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
  Inferred timed;
  try {
    infer(std::span(batches_).subspan(first, count), passes, Prefixes::Use::timed, timed);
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
    if (!samples.replies.empty()) add_reply(samples.replies[call], parts_[batch]);
  }
}

void Measurement::keep_parts() {
  for (std::size_t index = 0; auto& sentence : result_.sentences) {
    const auto& calls = parts_[index++ / static_cast<std::size_t>(result_.settings.batch)];
    if (!keep_generation(calls, sentence)) add_new(result_.warnings, {uneven_work(result_)});
    for (const auto& [name, times] : calls.parts) {
      sentence.parts[name].emplace_back(std::llround(stats::median(metrics::in_ns(times))));
    }
  }
}

}  // namespace wisdom::runner
