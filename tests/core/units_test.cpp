#include "wisdom/core/units.hpp"

#include <catch2/catch_test_macros.hpp>

using namespace wisdom;
using namespace std::chrono_literals;

TEST_CASE("a duration is shown to three digits in a unit that suits it", "[core]") {
  CHECK(format_ns(412) == "412 ns");
  CHECK(format_ns(4'120) == "4.12 µs");
  CHECK(format_ns(61'240'000) == "61.2 ms");
  CHECK(format_ns(999'600'000) == "1.00 s");
  CHECK(format_bytes(640'000'000) == "640 MB");
  CHECK(format_count(109'482'240) == "109 M");
}

TEST_CASE("durations are read with a unit or as plain seconds", "[core]") {
  CHECK(parse_duration("90s") == 90s);
  CHECK(parse_duration("20m") == 20min);
  CHECK(parse_duration("1.5") == 1500ms);
  CHECK(parse_duration("800 ms") == 800ms);
  for (const auto* text : {"", "fast", "-1s", "0", "1,5s", "nan", "inf", "1e30h", "5 parsecs"}) {
    CHECK_FALSE(parse_duration(text));
  }
}

TEST_CASE("a size needs its unit", "[core]") {
  CHECK(parse_bytes("1.5GB") == 1.5e9);
  CHECK(parse_bytes("2MiB") == 2097152.0);
  CHECK_FALSE(parse_bytes("800"));
}
