#include "wisdom/suite/merge.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/cases.hpp"
#include "support/scratch.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using record::Status;

namespace {

suite::NamedRun run_on(const std::string& host, const std::string& started, Status status = Status::ok) {
  auto result = test::made_up_case();
  result.machine->host = host;
  result.started = started;
  result.status = status;
  if (status != Status::ok) result.failure = {"config", "bad"};
  return {host, {.cases = {result}}};
}

suite::NamedRun shard(int index, const std::string& of = "suite") {
  auto named = run_on("node" + std::to_string(index), "1");
  named.run.origin.shard = {{index}, 4, of};
  named.run.cases[0].id = named.name;
  return named;
}

}  // namespace

TEST_CASE("merging keeps each case's machine, and names the shards that are missing", "[suite]") {
  const auto merged = suite::merge({shard(1), shard(3), shard(3)});
  REQUIRE(merged.cases.size() == 2);
  CHECK(merged.cases[1].machine->host == "node3");
  CHECK_THAT(merged.missing_shards.value(), ContainsSubstring(": 2, 4."));
  CHECK_FALSE(suite::merge({{"part", {{.shard = merged.shard}, merged.cases}}, shard(2), shard(4)}).missing_shards);
  CHECK_FALSE(suite::merge({shard(4), shard(2), shard(3), shard(1)}).missing_shards);
  CHECK_THAT(test::error_of(Fault::input, [] { std::ignore = suite::merge({shard(1), shard(2, "other")}); }),
             ContainsSubstring("different suites"));
}

TEST_CASE("a rerun replaces a failure, which stays as an attempt, but nothing replaces a success", "[suite]") {
  const auto merged =
      suite::merge({run_on("b", "2"), run_on("a", "1", Status::timeout), run_on("c", "3", Status::interrupted)})
          .cases.at(0);
  CHECK(merged.machine->host == "b");
  REQUIRE(merged.attempts.size() == 1);
  CHECK(merged.attempts[0].status == Status::timeout);
  for (const auto later : {Status::ok, Status::crashed}) {
    CHECK_THAT(
        test::error_of(Fault::input, [&] { std::ignore = suite::merge({run_on("a", "1"), run_on("b", "2", later)}); }),
        ContainsSubstring("\"proverbs.ckpt\" is in a and in b"));
  }
}
