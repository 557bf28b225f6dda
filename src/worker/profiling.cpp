#include "profiling.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include <unistd.h>

#include "wisdom/worker/channel.hpp"

namespace wisdom::worker {
namespace {

using protocol::Span;

constexpr std::ptrdiff_t kMostSpansInMessage = 10'000;

struct Load {
  std::vector<Span> spans;
  std::map<protocol::Stage, protocol::Usage> usage;
};

Load& load() {
  static Load only;
  return only;
}

void keep_span(std::vector<Span>& spans, std::string_view name, const std::function<void()>& work) {
  const auto start = Clock::now();
  work();
  const auto end = Clock::now();
  spans.push_back(Span::between(std::string(name), start, end));
}

void send_spans(std::string_view kind, const std::vector<Span>& spans) {
  for (auto first = spans.begin(); first != spans.end();) {
    const auto last = first + std::min(spans.end() - first, kMostSpansInMessage);
    send("spans", {{"kind", kind}, {"spans", std::vector(first, last)}});
    first = last;
  }
}

Duration call(Model& model, const protocol::Batch& batch, std::vector<Span>& parts) {
  const auto which = model.parts();
  model.stage(batch);
  const auto start = Clock::now();
  if (which != Parts::forward) keep_span(parts, "tokenize", [&] { model.tokenize(batch); });
  if (which != Parts::tokenize) keep_span(parts, "forward", [&] { model.forward(); });
  if (which == Parts::all) keep_span(parts, "decode", [&] { model.decode(); });
  return Clock::now() - start;
}

}  // namespace

bool is_profiled() {
  static const bool profiled = [] {
    const char* value = std::getenv(protocol::kProfileVariable);
    return value != nullptr && std::string_view(value) == "1";
  }();
  return profiled;
}

void watch_stage(protocol::Stage stage, const std::function<void()>& work) {
  if (!is_profiled()) return work();
  const auto before = protocol::read_usage(getpid());
  keep_span(load().spans, name_of(stage), work);
  load().usage[stage].add(before, protocol::read_usage(getpid()));
}

void watch_step(std::string_view name, const std::function<void()>& work) {
  if (!is_profiled()) return work();
  keep_span(load().spans, name, work);
}

void profile(const Engine& engine, Model& model, const protocol::InferRequest& request) {
  protocol::Samples samples;
  std::vector<Span> parts;
  const auto calls = [&] {
    for (int pass = 0; pass < request.passes; ++pass) {
      for (const auto& batch : request.batches) samples.whole.push_back(call(model, batch, parts));
    }
  };
  Traced traced;
  if (engine.trace) {
    traced = engine.trace(calls);
  } else {
    calls();
  }
  // Between calls, `Model::stage` may run operators that no sample includes.
  std::erase_if(traced.operators, [&](const Span& span) {
    const auto after = std::ranges::upper_bound(parts, span.start, {}, &Span::start);
    return after == parts.begin() || *span.start > *std::prev(after)->start + std::prev(after)->time;
  });
  send("samples", samples);
  for (const auto& [stage, usage] : load().usage) send("costs", {{"stage", name_of(stage)}, {"usage", usage}});
  send_spans("stage", load().spans);
  send_spans("part", parts);
  send_spans("layer", traced.layers);
  send_spans("operator", traced.operators);
}

}  // namespace wisdom::worker
