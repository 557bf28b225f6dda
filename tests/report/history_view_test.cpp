#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/nights.hpp"
#include "views/pages.hpp"

using namespace wisdom;

TEST_CASE("the trend begins with a slowdown that stands, and draws its two levels", "[report]") {
  const auto runs = test::nights(20, [](int night) { return night < 12 ? 1 : 3; });
  const auto page = report::page_of(analysis::make_trend(runs));
  CHECK_THAT(std::get<report::KeyPoints>(page.blocks.front()).lines.front().text,
             Catch::Matchers::StartsWith("Slower since 2026-01-13 (run 13): latency rose by"));
  const auto plots =
      std::ranges::find_if(page.blocks, [](const auto& block) { return std::holds_alternative<report::Plots>(block); });
  const auto& corners = std::get<report::Plots>(*plots).plots.front().levels;
  REQUIRE(corners.size() == 4);
  CHECK(corners[1].x == 11.5);
  CHECK(corners[2].x == 11.5);
  CHECK(corners[3].y > 2.9 * corners[0].y);
}
