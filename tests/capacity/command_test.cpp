#include <csignal>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using test::run_program;
using test::test_worker;

namespace {

using Words = std::vector<std::string>;

Words capacity_of(const std::string& worker, const Words& more) {
  Words words{"capacity", "--worker", worker, "--text", "one", "--slo", "p50=30s", "--out", "out"};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Json cases_in(const test::Scratch& folder) { return read_json(folder / "out/run.json", Fault::input).at("cases"); }

/// Each process adds its number to the file `pids`.
std::string numbered_worker(const test::Scratch& folder) {
  folder.write("worker.sh", fmt::format("echo $$ >>pids\nexec {}", test_worker("sleep=inference:1")));
  return "sh worker.sh";
}

pid_t newest_worker(const test::Scratch& folder) {
  const auto pids = read_file(folder / "pids", Fault::input);
  return std::stoi(pids.substr(pids.rfind('\n', pids.size() - 2) + 1));
}

}  // namespace

TEST_CASE("capacity measures each split, and its record serves report and no verdict", "[capacity]") {
  const test::Scratch folder;
  const auto outcome = run_program(folder, capacity_of(test_worker("sleep=inference:1 hold=prepare:20"),
                                                       {"--replicas", "1,2", "--rate", "200", "--duration", "100ms",
                                                        "--min-requests", "20", "--json"}));
  REQUIRE(outcome.code == 0);
  CHECK(outcome.out == read_file(folder / "out/run.json", Fault::input));
  const auto cases = cases_in(folder);
  REQUIRE(cases.size() == 2);
  const auto& one = cases[0]["capacity"]["summary"];
  const auto& two = cases[1]["capacity"]["summary"];
  CHECK(!one.contains("added_worker_bytes"));
  CHECK(two.at("added_worker_bytes") > 20e6);
  CHECK(two.at("pss_bytes") > 40e6);
  CHECK(two.at("ready_ns") > 0);
  CHECK(two["trials"][0]["requests"] == 20);
  CHECK(two["trials"][0]["unanswered"] == 0);
  CHECK(two["trials"][0]["service_ns"] > 1e6);

  const auto page = read_file(folder / "out/report.html", Fault::input);
  CHECK_THAT(page, ContainsSubstring("Latency against rate"));
  fs::remove(folder / "out/report.html");
  CHECK(run_program(folder, {"report", "out"}).code == 0);
  CHECK(read_file(folder / "out/report.html", Fault::input) == page);
  CHECK_THAT(run_program(folder, {"report", "out", "--format", "csv"}).out, ContainsSubstring("2 workers × "));
  for (const auto& words : {Words{"compare", "out", "out"}, Words{"export", "out"}, Words{"merge", "out"},
                            Words{"report", "out", "out"}, Words{"report", "out", "--baseline", "out"}}) {
    const auto refused = run_program(folder, words);
    CHECK(refused.code == 2);
    CHECK_THAT(refused.err, ContainsSubstring("that of a capacity test"));
  }
}

TEST_CASE("a worker that dies under load is counted, its request is missed, and the other serves on", "[capacity]") {
  const test::Scratch folder;
  test::Program program(folder, capacity_of(numbered_worker(folder), {"--replicas", "2", "--rate", "100,101,102,103",
                                                                      "--duration", "100ms", "--min-requests", "100"}));
  test::eventually([&] { return program.err().find("100/s for") != std::string::npos; });
  kill(newest_worker(folder), SIGKILL);
  const auto outcome = program.wait();
  CHECK(outcome.code == 3);
  CHECK_THAT(outcome.out, ContainsSubstring("with 1 worker lost, so its capacity is unknown"));
  const auto capacity_case = cases_in(folder).at(0);
  CHECK(capacity_case["status"] == "crashed");
  const auto& trial = capacity_case["capacity"]["summary"]["trials"].back();
  CHECK(trial["finding"] == "worker_lost");
  CHECK(trial["unanswered"] == 1);
  CHECK(trial["missed_share"] == 0.01);
}

TEST_CASE("an interrupt or the timeout ends a trial at once, and what was measured is saved", "[capacity]") {
  const test::Scratch folder;
  const bool interrupt = GENERATE(true, false);
  test::Program program(folder, capacity_of(numbered_worker(folder),
                                            {"--replicas", interrupt ? "1,2" : "1", "--rate", "300,0.01", "--duration",
                                             "20ms", "--min-requests", "6", "--timeout", interrupt ? "1h" : "2s"}));
  if (interrupt) {
    test::eventually([&] { return program.err().find("0.01/s for") != std::string::npos; });
    program.signal(SIGINT);
  }
  CHECK(program.wait().code == (interrupt ? 130 : 3));
  CHECK(!test::is_alive(newest_worker(folder)));
  const auto cases = cases_in(folder);
  CHECK(cases[0]["status"] == (interrupt ? "interrupted" : "timeout"));
  CHECK(cases[0]["capacity"]["summary"]["lost_workers"] == 0);
  CHECK(fs::exists(folder / "out/report.xlsx"));
  if (!interrupt) return;
  CHECK(cases[0]["capacity"]["trials"].at(0)["calls"].size() == 6);
  CHECK(cases[1]["status"] == "not_run");
}

TEST_CASE("a model that cannot load is a failed split with its stage", "[capacity]") {
  const test::Scratch folder;
  const auto outcome = run_program(folder, capacity_of(test_worker("crash=checkpoint"), {}));
  CHECK(outcome.code == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("crashed in checkpoint"));
  CHECK(fs::exists(folder / "out/report.html"));
}

TEST_CASE("capacity refuses flags that it cannot obey before anything runs", "[capacity]") {
  const test::Scratch folder;
  const auto [flag, value] = GENERATE(table<std::string, std::string>({{"--slo", "p95=200"},
                                                                       {"--slo", "p100=1s"},
                                                                       {"--slo", "200ms"},
                                                                       {"--replicas", "0"},
                                                                       {"--replicas", "1,1"},
                                                                       {"--threads", "1,"},
                                                                       {"--rate", "nan"},
                                                                       {"--max-wait", "5ms"},
                                                                       {"--min-requests", "71"},
                                                                       {"--processes", "2"}}));
  Words words{"capacity", "--worker", test_worker(), flag, value};
  if (flag != "--slo") words.insert(words.end(), {"--slo", "p95=1s"});
  const auto outcome = run_program(folder, words);
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring(flag));
  CHECK(!fs::exists(folder / "results"));
}
