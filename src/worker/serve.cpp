#include <algorithm>

#include <fmt/format.h>

#include "cpu_clock.hpp"
#include "profiling.hpp"
#include "timed_call.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/worker/channel.hpp"
#include "wisdom/worker/engine.hpp"

namespace wisdom::worker {
namespace {

// Sending wakes the front end, so it is rare; yet an interrupt should lose little.
constexpr std::size_t kMostSamplesInChunk = 4096;
constexpr auto kLongestChunk = std::chrono::seconds(1);

/// Engines are also loaded by `micro` and by tests, which have nobody to tell about steps.
bool serving = false;

void time_stage(protocol::Stage stage, const std::function<void()>& work) {
  send("stage", {{"stage", name_of(stage)}});
  Duration took{};
  watch_stage(stage, [&] {
    const auto start = Clock::now();
    work();
    took = Clock::now() - start;
  });
  send("stage_done", {{"stage", name_of(stage)}, {"ns", took}});
}

void infer(Model& model, const protocol::InferRequest& request) {
  const auto parts = model.parts();
  std::vector<TimedCall> chunk;
  chunk.reserve(std::min(request.batches.size() * static_cast<std::size_t>(request.passes), kMostSamplesInChunk));
  // Read once for a chunk, since a system call between two calls would slow the second.
  static CpuClock cpu_clock;
  Duration cpu_start{};
  const auto send_chunk = [&] {
    const auto cpu_time = cpu_clock.now() - cpu_start;
    auto samples = samples_of(chunk, parts);
    samples.cpu_time = cpu_time;
    send("samples", samples);
    chunk.clear();
    cpu_clock.find_threads();
  };
  for (int pass = 0; pass < request.passes; ++pass) {
    for (const auto& batch : request.batches) {
      if (pass == 0 || request.batches.size() > 1) model.stage(batch);
      if (chunk.empty()) cpu_start = cpu_clock.now();
      chunk.push_back(time_call(model, parts, batch));
      if (request.answers && pass == 0) {
        for (const auto& answer : model.answers()) send("answer", answer);
      }
      if (chunk.size() == kMostSamplesInChunk || chunk.back().end - chunk.front().start > kLongestChunk) send_chunk();
    }
  }
  if (!chunk.empty()) send_chunk();
}

/// The body of the `done` message.
Json obey(const Json& request, const Engine& engine, std::unique_ptr<Model>& model) {
  const auto& type = request.at("type");
  if (type == "load") {
    model.reset();
    model = engine.load(request.get<protocol::LoadRequest>(), time_stage);
    return {{"model", model->info()}};
  }
  if (type == "infer" && model) {
    infer(*model, request.get<protocol::InferRequest>());
    auto done = Json::object();
    put_if_present(done, "peak_device_bytes", model->peak_device_bytes());
    return done;
  }
  if (type == "profile" && model) {
    profile(engine, *model, request.get<protocol::InferRequest>());
    return Json::object();
  }
  throw Error(Fault::unsupported, fmt::format("this worker cannot obey {} now", dump_json(type)), "");
}

}  // namespace

void time_step(std::string_view name, const std::function<void()>& work) {
  const auto start = Clock::now();
  watch_step(name, work);
  if (serving) send("step", {{"name", name}, {"ns", Duration(Clock::now() - start)}});
}

int serve(const Engine& engine) {
  if (!has_front_end()) return 2;
  serving = true;
  send("hello", {{"protocol", protocol::kVersion},
                 {"engine", engine.info},
                 {"capabilities", {"text", "pairs", "tensors", "profile"}}});
  protocol::LineBuffer lines;
  std::unique_ptr<Model> model;
  for (auto request = receive(lines); request && request->at("type") != "quit"; request = receive(lines)) {
    const auto& id = request->at("id");
    const auto fail = [&](std::string_view status, std::string_view message, bool final = false) {
      Json error{{"id", id}, {"status", status}, {"message", message}};
      if (final) error["final"] = true;
      send("error", std::move(error));
    };
    try {
      auto result = obey(*request, engine, model);
      result["id"] = id;
      send("done", std::move(result));
    } catch (const Error& error) {
      const bool unsuited = error.fault() == Fault::unsuited;
      fail(unsuited || error.fault() == Fault::unsupported ? "unsupported" : "failed", error.what(), unsuited);
    } catch (const std::bad_alloc&) {
      fail("out_of_memory", kOutOfMemory);
    } catch (const std::exception& error) {
      fail("failed", error.what());
    }
  }
  return 0;
}

}  // namespace wisdom::worker
