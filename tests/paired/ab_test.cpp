#include "wisdom/paired/ab.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/program.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using record::Status;

namespace {

paired::Plan plan_for(const std::string& a_orders, const std::string& b_orders) {
  const auto job = [](const std::string& orders) {
    return runner::make_job({.text = {"a", "b"}, .worker = test::test_worker(orders), .repeats = 2});
  };
  return {.jobs = {job(a_orders), job(b_orders)}};
}

}  // namespace

TEST_CASE("side B is side A with the given settings replaced", "[paired]") {
  const Settings a{.model = "m", .text = {"x"}, .threads = 2};
  const auto vary = [&](const std::vector<std::string>& texts) { return paired::vary(a, texts); };
  CHECK(vary({"threads=1", "model=n=1"}).settings.model == "n=1");
  CHECK(vary({"text=y", "text=z"}).settings.text == std::vector<std::string>{"y", "z"});
  CHECK(vary({"text=y", "text=z"}).keys == std::vector<std::string>{"text"});
  CHECK(vary({"sentences=file"}).settings.text.empty());
  CHECK_FALSE(vary({"threads="}).settings.threads);
  for (const char* wrong : {"threads", "treads=1", "processes=3"}) {
    CHECK_THAT(test::error_of(Fault::input, [&] { vary({wrong}); }), ContainsSubstring("threads"));
  }
}

TEST_CASE("each pair is two fresh processes with the same number of samples", "[paired]") {
  auto plan = plan_for("", "");
  plan.pairs = 3;
  const auto [a, b] = run_pairs(plan);
  CHECK(a.pairing->id == b.pairing->id);
  CHECK(a.pairing->looks == 1);
  for (const auto& side : {a, b}) {
    CHECK(side.status == Status::ok);
    CHECK(side.processes.size() == 3);
    for (const auto& samples : side.sentences.at(1).samples) CHECK(samples.size() == 2);
  }
}

TEST_CASE("no pair begins once the time is up", "[paired]") {
  auto plan = plan_for("", "");
  plan.time_limit = {};
  const auto [a, b] = run_pairs(plan);
  CHECK(b.processes.size() == 1);
  CHECK_THAT(b.warnings.at(0), ContainsSubstring("--time-limit"));
}

TEST_CASE("one side's hang doesn't use up the other's time", "[paired]") {
  auto plan = plan_for("", "hang=inference");
  for (auto& job : plan.jobs) job.settings.timeout = std::chrono::milliseconds(1500);
  const auto [a, b] = run_pairs(plan);
  CHECK(a.status == Status::ok);
  CHECK(b.status == Status::timeout);
}

TEST_CASE("when one side fails, the other ends its process and stays whole", "[paired]") {
  const auto [a, b] = run_pairs(plan_for("crash=checkpoint", ""));
  CHECK(a.status == Status::crashed);
  CHECK(b.status == Status::ok);
  CHECK(b.sentences.at(1).samples.size() == 1);
  CHECK(b.sentences.at(1).samples.at(0).size() == 2);
}
