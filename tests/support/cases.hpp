#pragma once

#include "wisdom/record/run.hpp"

namespace wisdom::test {

/// An ok case with made-up times. Process `p` takes `1 + p / 100` times as long as the first for everything, where the
/// first takes 1 ms to resolve, 400 to start, 2, 7, 60 and 30 for the load's other stages and 50 for its first
/// inference. Its two sentences take 10 and 40 ms in each of 3 passes, and it peaks at 600 MB.
inline record::Case made_up_case(int processes = 6) {
  using namespace std::chrono_literals;
  using enum protocol::Stage;
  record::Case result{
      .id = "proverbs.ckpt",
      .status = record::Status::ok,
      .settings = {.model = "proverbs.ckpt", .threads = 2, .processes = processes, .repeats = 3},
      .started = "2026-01-31T10:15:00Z",
      .machine = record::Machine{"bench", "Linux 6.1 x86_64", "Example CPU", 2, 2, 8'000'000'000},
      .engine = protocol::EngineInfo{"libtorch", {{"libtorch", "2.14.1"}}},
      .model = {.info = {.task = "reverse-dictionary", .precision = "fp32", .parameters = 109'000'000},
                .files = {{"proverbs.ckpt", "weights", 436'000'000, "abc"}}},
      .sentences = {{.text = "왜 하필이면 오늘이야",
                     .answer = {.token_ids = {2, 5, 6, 3},
                                .output = protocol::Ranking{{"가는 날이 장날", "산 넘어 산"}, {0.72, 0.2}}}},
                    {.text = "One thing after another",
                     .answer = {.token_ids = {2, 7, 8, 9, 10, 3},
                                .output = protocol::Ranking{{"산 넘어 산", "가는 날이 장날"}, {0.6, 0.3}}}}}};
  for (int process = 0; process < processes; ++process) {
    const auto time = [&](Duration first) { return first * (100 + process) / 100; };
    result.processes.push_back({.stages = {{resolve, time(1ms)},
                                           {startup, time(400ms)},
                                           {config, time(2ms)},
                                           {tokenizer, time(7ms)},
                                           {checkpoint, time(60ms)},
                                           {prepare, time(30ms)},
                                           {first_inference, time(50ms)}},
                                .peak_rss_bytes = 600'000'000,
                                .resident_share = 1,
                                .probe = time(1ms)});
    for (Duration latency = 10ms; auto& sentence : result.sentences) {
      sentence.samples.emplace_back(3, time(latency));
      sentence.parts["tokenize"].push_back(time(4us));
      sentence.parts["forward"].push_back(time(latency - 25us));
      sentence.parts["decode"].push_back(time(21us));
      latency *= 4;
    }
  }
  return result;
}

inline record::Case with_latency_times(double factor, record::Case result = made_up_case()) {
  for (auto& sentence : result.sentences) {
    for (auto& samples : sentence.samples) {
      for (auto& sample : samples) sample = std::chrono::round<Duration>(sample * factor);
    }
    for (auto& time : sentence.parts["forward"]) time = std::chrono::round<Duration>(time * factor);
  }
  return result;
}

inline record::Case with_more_time_in(protocol::Stage stage, Duration more, record::Case result = made_up_case()) {
  for (auto& process : result.processes) process.stages[stage] += more;
  return result;
}

}  // namespace wisdom::test
