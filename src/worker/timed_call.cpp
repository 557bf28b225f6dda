#include "timed_call.hpp"

#include <algorithm>
#include <vector>

namespace wisdom::worker {

TimedCall time_call(Model& model, Parts parts, const protocol::Batch& batch) {
  TimedCall call;
  call.start = call.tokenized = call.forwarded = call.end = Clock::now();
  if (parts != Parts::forward) {
    model.tokenize(batch);
    call.tokenized = call.forwarded = call.end = Clock::now();
  }
  if (parts != Parts::tokenize) {
    model.forward();
    call.forwarded = call.end = Clock::now();
  }
  if (parts == Parts::all) {
    model.decode();
    call.end = Clock::now();
  }
  call.generation = model.generation();
  return call;
}

protocol::Samples samples_of(std::span<const TimedCall> calls, Parts parts) {
  const auto between = [&](auto from, auto to) {
    std::vector<Duration> times(calls.size());
    std::ranges::transform(calls, times.begin(), [&](const TimedCall& call) { return call.*to - call.*from; });
    return times;
  };
  protocol::Samples samples{.whole = between(&TimedCall::start, &TimedCall::end)};
  if (parts != Parts::forward) samples.parts["tokenize"] = between(&TimedCall::start, &TimedCall::tokenized);
  if (parts != Parts::tokenize) samples.parts["forward"] = between(&TimedCall::tokenized, &TimedCall::forwarded);
  if (parts == Parts::all) samples.parts["decode"] = between(&TimedCall::forwarded, &TimedCall::end);
  for (const auto& call : calls) {
    if (!call.generation) continue;
    const auto& [encoded, first_token, steps] = *call.generation;
    samples.steps.push_back(steps);
    samples.generation["first_token"].push_back(first_token - call.start);
    samples.generation["last_token"].push_back(call.forwarded - call.start);
    if (!encoded) continue;
    samples.generation["encoder"].push_back(*encoded - call.tokenized);
    samples.generation["decoder"].push_back(call.forwarded - *encoded);
  }
  return samples;
}

}  // namespace wisdom::worker
