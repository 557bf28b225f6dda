#include "wisdom/runner/spans.hpp"

#include <catch2/catch_test_macros.hpp>

#include "wisdom/core/json.hpp"

using namespace wisdom;
using namespace std::chrono_literals;

namespace {

using Times = std::map<std::string, Duration>;

Times times_of(const runner::Tally& tally) {
  Times times;
  for (const auto& entry : tally.heaviest(100)) times[entry.name] = entry.time;
  return times;
}

}  // namespace

TEST_CASE("an operator's time leaves out what it called, in whatever order the spans come", "[runner]") {
  const auto tally = runner::operator_times({{"copy", 12us, 3us},
                                             {"addmm", 10us, 50us},
                                             {"copy", 100us, 4us},
                                             {"linear", 10us, 90us},
                                             {"copy", std::nullopt, 20us, 5}});
  CHECK(times_of(tally) == Times{{"addmm", 47us}, {"linear", 40us}, {"copy", 27us}});
  CHECK(tally.heaviest(2).back().name == "linear");
  CHECK(tally.heaviest(3).back().count == 7);
}

TEST_CASE("a span that a coarse clock lets outlast its parent is cut, so that times still add up", "[runner]") {
  CHECK(times_of(runner::operator_times({{"outer", 0us, 10us}, {"inner", 4us, 7us}})) ==
        Times{{"outer", 4us}, {"inner", 6us}});
}

TEST_CASE("a layer is named by its path, and tokenize and decode count as layers", "[runner]") {
  const runner::Spans parts{{"tokenize", 0us, 5us}, {"forward", 5us, 80us}, {"decode", 85us, 15us}};
  const runner::Spans layers{{"attention", 10us, 20us}, {"layer 0", 5us, 70us}, {"head", 86us, 10us}};
  CHECK(times_of(runner::layer_times(layers, parts)) ==
        Times{{"tokenize", 5us}, {"layer 0", 50us}, {"layer 0/attention", 20us}, {"decode", 5us}, {"head", 10us}});
  CHECK(times_of(runner::layer_times({}, parts)).empty());
}

TEST_CASE("a trace holds the longest spans, in microseconds from the start, and says what it lacks", "[runner]") {
  runner::Spans spans{{"a \"long\"\none", 1'001'005ns, 5ms}, {"a total", std::nullopt, 9ms}};
  for (int at = 1; at <= 100; ++at) spans.push_back({"short", 2ms + at * 1us, at * 1ns});
  const auto text = runner::to_trace("mine", {{"row", spans}}, Clock::time_point(1ms), 11);
  const auto events = Json::parse(text).at("traceEvents");
  REQUIRE(events.size() == 2 + 11);
  CHECK(events[0]["args"]["name"] == "mine (without spans of 90 ns or less)");
  CHECK(events[2] == Json{{"ph", "X"}, {"pid", 1}, {"tid", 2}, {"ts", 1.005}, {"dur", 5000}, {"name", spans[0].name}});
}
