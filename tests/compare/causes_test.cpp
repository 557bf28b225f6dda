#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "support/cases.hpp"
#include "wisdom/compare/comparison.hpp"

using namespace wisdom;
using namespace std::chrono_literals;

namespace {

/// A side whose call takes 100 ms in a product, and `small` in an activation. Its profiles met a machine that took
/// `drift` times as long.
record::Case profiled_side(const std::string& side, Duration small, int drift) {
  auto result = test::with_latency_times(std::chrono::duration<double>(100ms + small) / 110ms, test::made_up_case(12));
  result.pairing = {.id = "x", .side = side};
  const auto whole = (100ms + small) * drift;
  result.profile = {.inference = record::Inference{.phase = {.time = whole, .functions = {{"bench.infer", whole}}},
                                                   .calls = 1,
                                                   .layers = {{"forward", whole}},
                                                   .operators = {{"mm", 100ms * drift}, {"gelu", small * drift}}}};
  return result;
}

compare::CaseComparison held_against(const record::Case& before, const record::Case& after) {
  return compare::compare_cases(std::array{&before}, after, {});
}

}  // namespace

TEST_CASE("the operator that slowed is named first, though a larger one met a slower machine", "[compare]") {
  const auto causes = held_against(profiled_side("a", 10ms, 1), profiled_side("b", 30ms, 2)).causes;
  REQUIRE(causes.size() == 2);
  CHECK(causes[0].kind == "operator");
  CHECK(causes[0].medians.name == "gelu");
  CHECK_THAT(causes[0].share, Catch::Matchers::WithinAbs(1, 0.01));
  CHECK(causes[1].medians.name == "bench.infer");
}

TEST_CASE("a large entry that the profile lends a little of the change to is no cause", "[compare]") {
  auto after = profiled_side("b", 50ms, 1);
  after.profile->inference->operators = {{"mm", 108ms}, {"gelu", 42ms}};
  const auto causes = held_against(profiled_side("a", 10ms, 1), after).causes;
  REQUIRE(!causes.empty());
  for (const auto& cause : causes) CHECK(cause.medians.name != "mm");
}

TEST_CASE("a pass has no cause", "[compare]") {
  CHECK(held_against(profiled_side("a", 10ms, 1), profiled_side("b", 11ms, 2)).causes.empty());
}

TEST_CASE("a comparison lists the packages, code, variables and files that changed", "[compare]") {
  auto before = test::made_up_case();
  auto after = before;
  before.imported = record::Imported{{{"numpy", "2.1"}, {"six", "1.0"}, {"torch", "2.14"}},
                                     {{"app", "/a/app.py", "1"}, {"io", "/a/io.py", "2"}}};
  after.imported = record::Imported{{{"numpy", "2.2"}, {"pandas", "3.0"}, {"torch", "2.14"}},
                                    {{"app", "/b/app.py", "3"}, {"io", "/b/io.py", "2"}}};
  before.environment.emplace();
  after.environment.emplace()["MALLOC_ARENA_MAX"] = "1";
  after.model.files.front().identity = "def";
  CHECK(held_against(before, after).notes ==
        std::vector<std::string>{"numpy: 2.1 → 2.2", "newly imported: pandas 3.0", "no longer imported: six",
                                 "code that changed: app", "MALLOC_ARENA_MAX: none → 1", "the weights are new",
                                 "model files that changed: proverbs.ckpt"});
  // An older record says nothing of these.
  before.imported.reset();
  before.environment.reset();
  CHECK(held_against(before, after).notes.size() == 2);
}
