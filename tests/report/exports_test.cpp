#include "wisdom/report/exports.hpp"

#include <algorithm>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/cases.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;

namespace {

std::vector<Json> rows_of(const record::Case& result, const std::string& figure) {
  const auto document = Json::parse(report::to_gbench({.cases = {result}}));
  std::vector<Json> rows;
  for (const auto& row : document.at("benchmarks")) {
    if (row.at("name") == "proverbs.ckpt/" + figure) rows.push_back(row);
  }
  return rows;
}

}  // namespace

TEST_CASE("the JSON has a row for each process of each figure, and their median", "[report]") {
  const auto [figure, ms] = GENERATE(table<std::string, double>(
      {{"load", 500}, {"first_answer", 550}, {"sentence_latency", 20}, {"stage/checkpoint", 60}}));
  const auto rows = rows_of(test::made_up_case(3), figure);
  REQUIRE(rows.size() == 3);
  CHECK(rows[0].at("real_time").get<double>() == Approx(ms * 1000));
  CHECK(rows[2].at("real_time").get<double>() == Approx(ms * 1020));
  CHECK(rows[2].at("repetition_index") == 2);
  CHECK(rows[2].at("time_unit") == "us");
  CHECK(rows[2].at("peak_rss_bytes") == 600'000'000);
  CHECK(rows_of(test::made_up_case(3), figure + "_median").at(0).at("real_time").get<double>() == Approx(ms * 1010));
}

TEST_CASE("the medians have one row for each name, with the keys that the format's readers need", "[report]") {
  const auto document = Json::parse(report::to_gbench_medians({.cases = {test::made_up_case()}}));
  CHECK(document.at("context").at("caches").is_array());
  CHECK(document.at("benchmarks").size() == 3 + protocol::kStages.size() + 3);
  for (const auto& row : document.at("benchmarks")) {
    CHECK_THAT(row.at("name").get<std::string>(), EndsWith(row.at("aggregate_name").get<std::string>()));
    for (const auto* key : {"real_time", "cpu_time", "iterations", "threads"}) CHECK(row.at(key).is_number());
  }
}

TEST_CASE("a figure of all calls has one row, which is the reports' own", "[report]") {
  const auto result = test::made_up_case(2);
  const auto rows = rows_of(result, "mean");
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].at("real_time").get<double>() == Approx(25'125));
  CHECK_THAT(report::to_csv({.cases = {result}}), ContainsSubstring(",false,,mean,25125000,ns,,,\r\n"));
  CHECK(rows_of(result, "p90").empty());
}

TEST_CASE("CPU time has rows of its own, and the format's field of that name repeats the real time", "[report]") {
  auto result = test::made_up_case(1);
  CHECK(rows_of(result, "cpu_time").empty());
  result.processes[0].cpu_time = std::chrono::milliseconds(18);
  CHECK(rows_of(result, "cpu_time").at(0).at("real_time") == 3000);
  CHECK(rows_of(result, "sentence_latency").at(0).at("cpu_time").get<double>() == Approx(20'000));
  CHECK_THAT(report::to_csv({.cases = {result}}), ContainsSubstring(",1,cpu_time,3000000,ns,,,\r\n"));
}

TEST_CASE("a process that lacks a figure has no row, and the others keep their own memory", "[report]") {
  auto result = test::made_up_case(2);
  result.processes[0].stages.erase(protocol::Stage::config);
  result.processes[1].peak_rss_bytes = 7;
  const auto rows = rows_of(result, "stage/config");
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].at("peak_rss_bytes") == 7);
}

TEST_CASE("a median's row has the GPU's memory, if the processes have it", "[report]") {
  auto result = test::made_up_case(3);
  CHECK_FALSE(rows_of(result, "load_median").at(0).contains("peak_device_bytes"));
  result.processes[0].peak_device_bytes = 100;
  result.processes[1].peak_device_bytes = 700;
  result.processes[2].peak_device_bytes = 200;
  CHECK(rows_of(result, "load_median").at(0).at("peak_device_bytes") == 200);
}

TEST_CASE("a case that isn't ok is named in each export, and has no time", "[report]") {
  record::Run run{.cases = {test::made_up_case()}};
  run.cases[0].status = record::Status::crashed;
  const auto document = Json::parse(report::to_gbench(run));
  CHECK(document.at("benchmarks") == Json::array());
  CHECK(document.at("context").at("left out: proverbs.ckpt") == "crashed");
  CHECK_THAT(report::to_csv(run), EndsWith(",text\r\n\"proverbs.ckpt\",crashed,false,,,,,,,\r\n"));
}

TEST_CASE("the CSV has a row of ten columns for each value", "[report]") {
  const auto csv = report::to_csv({.cases = {test::made_up_case(2)}});
  CHECK_THAT(csv, ContainsSubstring("\n\"proverbs.ckpt\",ok,false,2,load,505000000,ns,,,\r\n"));
  CHECK_THAT(csv, ContainsSubstring(",1,peak_rss,600000000,bytes,,,\r\n"));
  CHECK_THAT(csv, ContainsSubstring(",1,sentence,10000000,ns,1,4,\"왜 하필이면 오늘이야\"\r\n"));
  const int rows = 1 + 2 * (3 + 7 + 1 + 2) + 2;
  CHECK(std::ranges::count(csv, '\n') == rows);
  CHECK(std::ranges::count(csv, ',') == rows * 9L);
}

TEST_CASE("users' text in the CSV is never a formula, and never ends its field", "[report]") {
  const auto [text, field] = GENERATE(table<std::string, std::string>({{"=1+1", "\"'=1+1\""},
                                                                       {"\t@A1", "\"'\t@A1\""},
                                                                       {"-2", "\"'-2\""},
                                                                       {"'tis", "\"''tis\""},
                                                                       {"a,\"b\"\nc", "\"a,\"\"b\"\"\nc\""}}));
  auto result = test::made_up_case(1);
  result.id = result.sentences[1].text = text;
  CHECK_THAT(report::to_csv({.cases = {result}}),
             EndsWith(field + ",ok,false,1,sentence,40000000,ns,2,6," + field + "\r\n"));
}
