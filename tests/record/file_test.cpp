#include "wisdom/record/file.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/cases.hpp"
#include "support/scratch.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/record/json.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("a record holds the contract's keys, and reads back as it was written", "[record]") {
  const test::Scratch folder;
  metrics::write_run(record::Run{.cases = {test::made_up_case()}}, folder / "run.json");
  const auto json = read_json(folder / "run.json", Fault::input);
  const auto& written = json["cases"][0];
  CHECK(json["format"] == 1);
  CHECK(written["status"] == "ok");
  CHECK(written["settings"]["threads"] == 2);
  CHECK(written["processes"][0]["stages_ns"]["checkpoint"].dump() == "60000000");
  CHECK(written["processes"][0]["peak_rss_bytes"] == 600'000'000);
  CHECK(written["sentences"][1]["samples_ns"][0] == Json{40'000'000, 40'000'000, 40'000'000});
  CHECK(written["sentences"][0]["output"]["labels"][0] == "가는 날이 장날");
  CHECK(written["summary"]["load_ns"]["median"] == 512'500'000);
  auto underived = written;
  underived.erase("summary");
  CHECK(Json(record::read_run(folder.path()).cases.front()) == underived);
}

TEST_CASE("a file that is no whole record is refused with the cause", "[record]") {
  const test::Scratch folder;
  const auto refusal = [&](const std::string& text) {
    const auto file = folder.write("run.json", text);
    return test::error_of(Fault::input, [&] { std::ignore = record::read_run(file); });
  };
  const Json whole{{"format", 1}, {"cases", {test::made_up_case()}}};
  const auto with = [&](const char* pointer, const Json& value) {
    auto json = whole;
    json[Json::json_pointer(pointer)] = value;
    return refusal(json.dump());
  };
  CHECK_THAT(refusal(whole.dump().substr(0, 900)), ContainsSubstring("cut off"));
  CHECK_THAT(refusal(R"({"benchmarks": []})"), ContainsSubstring("not a record"));
  CHECK_THAT(refusal("[1]"), ContainsSubstring("not a record"));
  CHECK_THAT(with("/cases/1", 5), ContainsSubstring("no list of cases"));
  CHECK_THAT(refusal("{\"format\": 1,\n\"cases\": [\n{oops}]}"), ContainsSubstring("line 3"));
  CHECK_THAT(with("/format", 2), ContainsSubstring("Upgrade"));
  CHECK_THAT(with("/cases", Json::array()), ContainsSubstring("no case"));
  CHECK_THAT(with("/cases/1", whole["cases"][0]), ContainsSubstring("case 2: an earlier case has its id"));
  CHECK_THAT(with("/cases/0/status", "fine"), ContainsSubstring("no status \"fine\""));
  CHECK_THAT(with("/cases/0/processes/0/stages_ns/config", -1), ContainsSubstring("processes: stages_ns: -1"));
  CHECK_THAT(with("/cases/0/sentences/0/samples_ns", {{1}}), ContainsSubstring("one array per process"));
  CHECK_THAT(with("/cases/0/machine/cpus", 1e30), ContainsSubstring("machine: cpus: 1e+30 is no whole number"));
  CHECK_THAT(with("/cases/0/processes/0/peak_rss_bytes", -1), ContainsSubstring("-1 is no whole number from 0"));
  CHECK_THAT(with("/cases/0/machine/cpus", INT32_MIN), ContainsSubstring("cpus or cores is below zero"));
  CHECK_THAT(with("/cases/0/settings/threads", INT32_MIN), ContainsSubstring("threads is not above zero"));
  CHECK_THAT(with("/cases/0/settings/batch", INT32_MAX), ContainsSubstring("batch is out of range"));
}

TEST_CASE("a record reads the same however it is laid out, and whatever its texts hold", "[record]") {
  const test::Scratch folder;
  auto odd = test::made_up_case();
  odd.id = R"(}], "cases": [{\)";
  const Json json{{"format", 1}, {"cases", {odd, test::made_up_case()}}, {"other", {{"cases", {{{"id", 1}}}}}}};
  CHECK(Json(record::read_run(folder.write("run.json", json.dump(2))).cases) == json["cases"]);
}

TEST_CASE("a hub token never reaches a record", "[record]") {
  const test::Scratch folder;
  record::hide_credentials({"a-mirror's-own-secret"});
  const std::string other = "hf_" + std::string(34, 'Q');
  auto result = test::made_up_case();
  result.warnings = {"got a-mirror's-own-secret in hf_hub_download"};
  metrics::write_run(record::Run{{.command = {"--worker", "w " + other}}, {result}}, folder / "run.json");
  const auto run = record::read_run(folder.path());
  CHECK(run.origin.command.back() == "w [token]");
  CHECK(run.cases.front().warnings.front() == "got [token] in hf_hub_download");
}
