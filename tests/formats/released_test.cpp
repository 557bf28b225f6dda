// What users stored or wrote against a released format. These tests and their fixtures outlive every later format.

#include <algorithm>
#include <sstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/capacity.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/runner/session.hpp"

using namespace wisdom;
using test::run_program;

namespace {

fs::path released(const std::string& name) { return fs::absolute("tests/fixtures/format-1") / name; }

/// A later version may add keys. A summary is derived, so it may change.
void check_kept(const Json& earlier, const Json& now) {
  std::vector<std::string> lost;
  const auto values = now.flatten();
  for (const auto flat = earlier.flatten(); const auto& [place, value] : flat.items()) {
    if (place.find("/summary/") == std::string::npos && values.value(place, Json("absent")) != value)
      lost.push_back(place);
  }
  CAPTURE(lost);
  CHECK(lost.empty());
}

/// The messages that start with `mark`, each as a request or a reply.
std::vector<Json> transcript(char mark) {
  std::vector<Json> messages;
  std::istringstream lines(read_file(released("worker.txt"), Fault::input));
  for (std::string line; getline(lines, line);) {
    if (line.starts_with(mark)) messages.push_back(Json::parse(line.substr(1)));
  }
  return messages;
}

Json body_of(Json message) {
  message.erase("type");
  return message;
}

}  // namespace

TEST_CASE("a record of format 1 opens whole, and gives its reports", "[formats]") {
  const auto file = released(GENERATE("run.json", "capacity.json"));
  std::string written;
  std::visit([&](const auto& run) { metrics::stream_run(run, [&](std::string_view text) { written += text; }); },
             record::read_either(file));
  check_kept(read_json(file, Fault::input).at("cases"), Json::parse(written).at("cases"));
  check_kept(read_json(file, Fault::input).at("origin"), Json::parse(written).at("origin"));

  const test::Scratch folder;
  CHECK(run_program(folder, {"report", file, "--out", "out"}).code == 0);
  CHECK(fs::exists(folder / "out/report.html"));
  CHECK(fs::exists(folder / "out/report.xlsx"));
}

TEST_CASE("a suite file of format 1 gives the cases and answers that its record has", "[formats]") {
  const test::Scratch folder;
  CHECK(run_program(folder, {"suite", released("suite.json"), "--processes", "1", "--out", "out"}).code == 0);
  const auto comparison = run_program(
      folder, {"compare", released("run.json"), "out", "--accept", "hardware", "--accept", "cache", "--json"});
  const auto earlier = record::read_run(released("run.json")).cases;
  const auto now = record::read_run(folder / "out").cases;
  REQUIRE(now.size() == earlier.size());
  for (std::size_t at = 0; at < now.size(); ++at) {
    CHECK(now[at].id == earlier[at].id);
    CHECK(now[at].status == earlier[at].status);
  }
  // One process is too few to find anything slower, so only other answers or a lost case could be a regression.
  CHECK(Json::parse(comparison.out).at("verdict") == "inconclusive");
}

TEST_CASE("a worker of protocol 1 gets the requests that it knows, and all that it says is understood", "[formats]") {
  const test::Scratch folder;
  const auto* replay = R"(while read -r mark line; do
    if [ "$mark" = '<' ]; then printf '%s\n' "$line" >&3; else read -r line <&3; printf '%s\n' "$line" >>"$1"; fi
  done <"$0")";
  const auto requests = transcript('>');
  const auto replies = transcript('<');
  const auto reply = [&](const char* type) {
    return *std::ranges::find(replies, type, [](const Json& message) { return message["type"]; });
  };

  runner::Session session({{"sh", "-c", replay, released("worker.txt"), folder / "heard"}}, {});
  check_kept(reply("hello")["engine"], session.greet());
  check_kept(reply("done")["model"], session.load(requests[0]));
  CHECK(session.stages().at(protocol::Stage::checkpoint) == Duration(61));
  CHECK(session.steps().size() == 1);

  runner::Inferred inferred;
  session.infer(requests[1], inferred);
  check_kept(body_of(reply("samples")), inferred.samples);
  CHECK(session.peak_device_bytes() == 4096);
  for (std::size_t at = 0; const auto& message : replies) {
    if (message["type"] == "answer") check_kept(body_of(message), inferred.answers.at(at++));
  }
  CHECK_THROWS_WITH(session.infer(requests[2], inferred = {}), "no room");
  session.quit();

  std::istringstream heard(read_file(folder / "heard", Fault::input));
  for (std::string line; const auto& request : requests) {
    REQUIRE(getline(heard, line));
    check_kept(request, Json::parse(line));
  }
}
