#include "wisdom/compare/history.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/nights.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using test::nights;

namespace {

compare::History history_of(const std::vector<record::Run>& runs, const std::vector<std::string>& thresholds = {}) {
  return compare::find_history(
      std::vector<std::string>(runs.size()), [&](std::size_t at, const auto& take) { take(runs[at]); }, thresholds);
}

double step_at_20(int night) { return night < 20 ? 1 : 1.15; }

}  // namespace

TEST_CASE("a step has its size, its first run and what differs there, in whatever order the runs come", "[history]") {
  auto runs = nights(30, step_at_20);
  for (std::size_t night = 0; night < runs.size(); ++night)
    runs[night].cases[0].imported.emplace().packages = {{"numpy", night < 20 ? "2.1" : "2.2"}, {"torch", "2.14"}};
  std::ranges::reverse(runs);
  const auto history = history_of(runs);
  REQUIRE(history.changes.size() == 1);
  const auto& change = history.changes.front();
  CHECK(change.metric == &metrics::kLatency);
  CHECK(history.runs[change.run].commit == "c20");
  CHECK(history.runs[change.previous_run].commit == "c19");
  CHECK_THAT(change.share(), WithinAbs(0.15, 0.02));
  CHECK(change.differences == std::vector<std::string>{"numpy: 2.1 → 2.2"});
  CHECK(history.is_slower());
  CHECK(history_of(runs, {"latency=20%"}).changes.empty());
}

TEST_CASE("a slowdown that was undone, and a speed-up, leave nothing standing", "[history]") {
  const auto undone = history_of(nights(30, [](int night) { return night >= 10 && night < 18 ? 1.3 : 1; }));
  CHECK(undone.changes.size() == 2);
  CHECK_FALSE(undone.is_slower());
  CHECK(history_of(nights(30, [](int night) { return night < 10 ? 1 : night < 18 ? 1.5 : 1.25; })).is_slower());
  CHECK_FALSE(history_of(nights(30, [](int night) { return night < 10 ? 1 : 0.7; })).is_slower());
}

TEST_CASE("one or two odd nights are no change, wherever they lie", "[history]") {
  for (int odd = 0; odd < 20; ++odd) {
    for (const int length : {1, 2}) {
      const auto history =
          history_of(nights(20, [&](int night) { return night >= odd && night < odd + length ? 3 : 1; }));
      CHECK(history.changes.empty());
      CHECK(history.notes.size() == (odd + length >= 20 ? 1U : 0U));
    }
  }
}

TEST_CASE("an odd latest run is held against the usual level, whatever odd ones came before", "[history]") {
  const auto history = history_of(nights(9, [](int night) { return night == 4 || night == 8 ? 1.72 : 1; }));
  const auto& note = history.notes.at(0);
  CHECK_THAT(std::stod(note.substr(note.find('+'))), WithinAbs(72, 5));
}

TEST_CASE("a creep is reported against the start", "[history]") {
  const auto history = history_of(nights(60, [](int night) { return 1 + 0.004 * night; }));
  REQUIRE(history.changes.size() == 1);
  CHECK(history.changes.front().creeps);
  CHECK_THAT(history.changes.front().share(), WithinAbs(0.236, 0.03));
  CHECK(history.is_slower());
}

TEST_CASE("a change of machine is not blamed on the code", "[history]") {
  const auto from_20 = [](const std::function<void(record::Case&)>& change) {
    auto runs = nights(30, step_at_20);
    for (auto& run : std::span(runs).subspan(20)) change(run.cases[0]);
    return history_of(runs);
  };
  const auto processor = from_20([](record::Case& result) { result.machine->cpu = "Another CPU"; });
  CHECK(processor.changes.empty());
  CHECK_THAT(processor.notes.at(0), ContainsSubstring("2 groups"));
  const auto host = from_20([](record::Case& result) { result.machine->host = "another"; });
  const auto speed = from_20([](record::Case& result) {
    for (auto& process : result.processes) process.probe = *process.probe * 115 / 100;
  });
  // A model may feel a slower machine more than fixed work does.
  const auto less_speed = from_20([](record::Case& result) {
    for (auto& process : result.processes) process.probe = *process.probe * 108 / 100;
  });
  const auto faster_machine = from_20([](record::Case& result) {
    for (auto& process : result.processes) process.probe = *process.probe * 90 / 100;
  });
  CHECK(faster_machine.is_slower());
  for (const auto* history : {&host, &speed, &less_speed}) {
    CHECK(history->changes.at(0).of_machine);
    CHECK_FALSE(history->is_slower());
  }
}

TEST_CASE("runners of two kinds, each night under a new name, hide no step and make none", "[history]") {
  for (const double step : {1.0, 1.2}) {
    auto runs = nights(40, [&](int night) { return (night % 2 == 0 ? 1 : 1.5) * (night < 20 ? 1 : step); });
    for (std::size_t night = 0; night < runs.size(); ++night) {
      runs[night].cases[0].machine->cpu = night % 2 == 0 ? "One" : "Other";
      runs[night].cases[0].machine->host = std::to_string(night);
    }
    CHECK(history_of(runs).is_slower() == (step > 1));
  }
}

TEST_CASE("single runs are one case under changing names, unless a name comes back", "[history]") {
  auto renamed = nights(30, step_at_20);
  for (auto& run : renamed) run.cases[0].id = *run.origin.commit;
  CHECK(history_of(renamed).is_slower());
  auto two = nights(30, [](int night) { return night % 2 == 0 ? 1 : 2; });
  for (std::size_t night = 1; night < two.size(); night += 2) two[night].cases[0].id = "another";
  CHECK(history_of(two).cases == 2);
}
