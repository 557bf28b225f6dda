#include "wisdom/worker/micro.hpp"

#include <cstdlib>
#include <iostream>
#include <sstream>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/worker/channel.hpp"

namespace wisdom::worker {
namespace {

constexpr int kShortestTokens = 8;
constexpr int kLongestTokens = 8192;

/// Takes a stream's text to the front end, since our own stdout and stderr are one log.
class Relay final : public std::stringbuf {
 public:
  Relay(std::ostream& stream, std::string_view type) : stream_(stream), type_(type), before_(stream.rdbuf(this)) {}
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() override { stream_.rdbuf(before_); }

 protected:
  int sync() override {
    if (!view().empty()) send(type_, {{"text", str()}});
    str("");
    return 0;
  }

 private:
  std::ostream& stream_;
  std::string_view type_;
  std::streambuf* before_;
};

[[noreturn]] void refuse(std::string_view message) {
  send("refused", {{"message", message}});
  std::_Exit(2);
}

void read_flags(int count, char** words) {
  // The library answers a bad value by calling `exit`, at times with 0. Nothing else here calls it.
  std::atexit([] { refuse("Google Benchmark cannot use the value of a flag"); });
  benchmark::Initialize(&count, words, [] { refuse("Google Benchmark knows no such format, colour or time unit"); });
  if (count > 1) refuse(fmt::format("Google Benchmark cannot use \"{}\"", words[1]));
}

void describe(const Engine& engine, const protocol::ModelInfo& info, std::map<std::string, std::string> context) {
  context.insert(engine.info.versions.begin(), engine.info.versions.end());
  if (info.task) context["task"] = *info.task;
  if (info.precision) context["precision"] = *info.precision;
  // The library leaves most control characters as they are, even in JSON.
  for (const auto& [key, value] : context) benchmark::AddCustomContext(key, printable(value));
  for (const auto& warning : info.warnings) std::cerr << "warning: " << warning << '\n';
}

/// The calling thread's CPU time would leave out the engine's other threads.
benchmark::Benchmark* add(const std::string& name, const std::function<void(benchmark::State&)>& loop) {
  return benchmark::RegisterBenchmark(name, loop)->UseRealTime()->MeasureProcessCPUTime();
}

void count_inputs(benchmark::State& state, const protocol::Batch& batch) {
  state.SetItemsProcessed(state.iterations() * std::ssize(batch));
}

void add_tokenize(Model& model, const std::vector<protocol::Batch>& batches) {
  add("tokenize", [&](benchmark::State& state) {
    // Whole passes, so that each input weighs the same however many iterations the library asks for.
    while (state.KeepRunningBatch(std::ssize(batches))) {
      for (const auto& batch : batches) model.tokenize(batch);
    }
    count_inputs(state, batches.front());
  });
}

void add_forward(const std::string& name, Model& model, const protocol::Batch& batch) {
  add(name, [&model, batch](benchmark::State& state) {
    model.tokenize(batch);
    model.forward();  // The first call with a shape is slower.
    while (state.KeepRunning()) model.forward();
    count_inputs(state, batch);
  });
}

/// One for each length that the model takes. A pair cannot be repeated or cut, so it has only its own.
void add_forward_by_length(Model& model, protocol::Batch batch) {
  if (batch.front().pair) return add_forward("forward", model, batch);
  std::vector<Error> refusals;
  int lengths = 0;
  for (int tokens = kShortestTokens; tokens <= kLongestTokens; tokens *= 2, ++lengths) {
    for (auto& input : batch) input.tokens = tokens;
    try {
      model.tokenize(batch);
    } catch (const Error& error) {
      if (error.fault() != Fault::unsupported) throw;
      refusals.push_back(error);
      continue;
    }
    add_forward(fmt::format("forward/tokens:{}", tokens), model, batch);
  }
  if (std::ssize(refusals) == lengths) throw Error(refusals.front());
}

void add_forward_alone(Model& model, const protocol::Batch& batch) {
  add("forward", [&](benchmark::State& state) {
    model.stage(batch);
    for (int pass = model.info().warm_up_passes.value_or(1); pass > 0; --pass) model.forward();
    while (state.KeepRunning()) model.forward();
    count_inputs(state, batch);
  });
}

void add_decode(Model& model, const protocol::Batch& batch) {
  add("decode", [&](benchmark::State& state) {
    model.tokenize(batch);
    model.forward();
    model.decode();
    while (state.KeepRunning()) model.decode();
    count_inputs(state, batch);
  });
}

void run(const Engine& engine, const Json& request) {
  const auto batches = request.at("batches").get<std::vector<protocol::Batch>>();
  const auto model =
      engine.load(request.get<protocol::LoadRequest>(), [](protocol::Stage, const auto& work) { work(); });
  describe(engine, model->info(), request.at("context").get<std::map<std::string, std::string>>());
  if (model->parts() != Parts::forward) add_tokenize(*model, batches);
  if (model->parts() == Parts::forward) add_forward_alone(*model, batches.front());
  if (model->parts() == Parts::all) {
    add_forward_by_length(*model, batches.front());
    add_decode(*model, batches.front());
  }
  // An error in a loop ends the run: the library's own way of skipping one would report a time of 0.
  if (benchmark::RunSpecifiedBenchmarks() == 0) refuse("--benchmark_filter leaves nothing to run");
  std::cout.flush();
}

}  // namespace

int serve_micro(const Engine& engine, int count, char** words) {
  if (!has_front_end()) return 2;
  const Relay out(std::cout, "stdout");
  const Relay err(std::cerr, "stderr");
  read_flags(count, words);
  protocol::LineBuffer lines;
  const auto request = receive(lines);
  if (!request) return 0;
  try {
    run(engine, *request);
    send("done", Json::object());
  } catch (const std::bad_alloc&) {
    send("error", {{"message", kOutOfMemory}});
  } catch (const std::exception& error) {
    send("error", {{"message", error.what()}});
  }
  return 0;
}

}  // namespace wisdom::worker
