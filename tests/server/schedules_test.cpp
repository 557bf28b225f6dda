#include "served.hpp"

using namespace wisdom;
using namespace wisdom::test;

namespace {

Json capacity_of(Bench& bench, const Words& words, int code = 0) {
  fs::remove_all(bench.folder / "out");
  bench.last = run_program(bench.folder, joined({"capacity", "--text", "a", "--json", "--out", "out"}, words));
  INFO(bench.last.err);
  REQUIRE(bench.last.code == code);
  return Json::parse(bench.last.out)["cases"][0]["capacity"]["summary"];
}

bool is_stopped(pid_t pid) {
  std::string status;
  getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), status);
  return status.find(") T") != std::string::npos;
}

}  // namespace

TEST_CASE_METHOD(Bench, "ab stops the server that waits, and finds the slower one", "[server]") {
  Program program(
      folder, {"ab", "--serve", serving("pid_file=pids first_ms=5"), "--vs", "serve=" + serving("first_ms=40"), "--api",
               "embeddings", "--text", "a", "--processes", "7", "--repeats", "2"});
  eventually([&] { return std::ranges::any_of(pids(), is_stopped); });
  const auto outcome = program.wait();
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, ContainsSubstring("regression: latency +"));
}

TEST_CASE_METHOD(Bench, "a suite measures servers, and resumes a case whose id hides a secret", "[server]") {
  const Json suite{
      {"defaults", {{"api", "embeddings"}, {"processes", 1}, {"repeats", 1}, {"env", {"A=1", "MY_SECRET=abc"}}}},
      {"cases", {{{"serve", {serving("pid_file=pids --key k1"), serving("pid_file=pids first_ms=1")}}}}}};
  folder.write("suite.json", suite.dump());
  CHECK(run_program(folder, {"suite", "suite.json", "--out", "out"}).code == 0);
  CHECK(run_program(folder, {"suite", "suite.json", "--out", "out", "--resume"}).code == 0);
  CHECK(pids().size() == 2);
  CHECK(read_json(folder / "out/run.json", Fault::input)["cases"].size() == 2);
}

TEST_CASE_METHOD(Bench, "capacity has many requests in flight, and times them from when they were due", "[server]") {
  const Words load{"--max-new-tokens",
                   "3",
                   "--rate",
                   "200",
                   "--duration",
                   "500ms",
                   "--min-requests",
                   "100",
                   "--slo",
                   "first_token:p90=400ms",
                   "--slo",
                   "later_token:p50=100ms"};
  const auto wide = capacity_of(*this, joined({"--serve", serving("first_ms=10 later_ms=5")}, load))["trials"][0];
  CHECK(wide["finding"] == "held");
  CHECK(within(wide["at_objective_ns"].get<double>() / 1e6, 10, 400));
  CHECK(within(wide["at_more_objectives_ns"][0].get<double>() / 1e6, 4, 10));
  CHECK(wide["good_rate"] == 200);
  CHECK(within(wide["tokens_per_second"], 400, 600));
  CHECK_THAT(last.err, ContainsSubstring("first token p90") && ContainsSubstring("tokens a second"));

  // One at a time, the 90th request ends after 90 × 20 ms, and was due within 500 ms.
  const auto narrow =
      capacity_of(*this, joined({"--serve", serving("first_ms=10 later_ms=5 slots=1")}, load))["trials"][0];
  CHECK(narrow["finding"] == "missed");
  CHECK(narrow["at_objective_ns"] > 1.2e9);
  CHECK(narrow["good_rate"] < 100);
  CHECK(run_program(folder, {"report", "out"}).code == 0);
}

TEST_CASE_METHOD(Bench, "under load an error is a miss, and never a fast answer", "[server]") {
  const Running server({"first_ms=15", "refuses_from=2"});
  const auto summary = capacity_of(
      *this, {"--url", server.url(), "--api", "embeddings", "--rate", "600", "--duration", "400ms", "--slo", "p90=1s"});
  const auto& trial = summary["trials"][0];
  CHECK(trial["finding"] == "missed");
  CHECK(trial["errors"] == trial["unanswered"]);
  CHECK(trial["missed_share"] > 0.5);
  CHECK_FALSE(trial.contains("median_ns"));
  CHECK(trial["service_ns"] >= 15e6);
  CHECK_THAT(summary["warnings"].dump(), ContainsSubstring("status 429") && ContainsSubstring("too many"));
}

TEST_CASE_METHOD(Bench, "capacity finds how many requests a server works on at once", "[server]") {
  // Three slots of 10 ms answer at most 300 a second, and one would answer 100.
  const auto summary = capacity_of(*this, {"--serve", serving("first_ms=10 slots=3"), "--api", "embeddings",
                                           "--duration", "200ms", "--min-requests", "40", "--slo", "p50=1s"});
  CHECK(within(summary["ceiling_rate"], 130, 300));
  CHECK(summary["held_rate"] < summary["ceiling_rate"]);
  CHECK(summary["pss_bytes"] > 0);
}

TEST_CASE_METHOD(Bench, "a slow server gets single requests for no longer than a trial lasts", "[server]") {
  std::ignore = capacity_of(*this, {"--serve", serving("first_ms=200"), "--api", "embeddings", "--rate", "800",
                                    "--duration", "500ms", "--min-requests", "400", "--slo", "p99=1s"});
  const auto alone = read_json(folder / "out/run.json", Fault::input)["cases"][0]["capacity"]["alone"];
  CHECK(within(static_cast<double>(alone.size()), 1, 4));
}

TEST_CASE_METHOD(Bench, "capacity fails with a server that dies, or that lacks the objective's figure", "[server]") {
  const Words load{"--rate", "200", "--duration", "1s", "--max-new-tokens", "2"};
  const auto late = capacity_of(*this, joined({"--serve", serving("exit_at=270"), "--slo", "p90=1s"}, load), 3);
  CHECK(late["trials"][0]["finding"] == "worker_lost");
  CHECK_FALSE(late.contains("held_rate"));
  CHECK_THAT(last.err, ContainsSubstring("the server exited with code 7"));
  std::ignore = capacity_of(*this, joined({"--serve", serving("no_usage"), "--slo", "later_token:p90=1s"}, load), 3);
  CHECK_THAT(last.err, ContainsSubstring("cannot hold an objective for later_token"));
}
