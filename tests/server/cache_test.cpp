#include "served.hpp"

using namespace wisdom;
using namespace wisdom::test;

namespace {

const Words kShort{"--max-new-tokens", "2", "--text", "one two", "--text", "three four five"};

std::vector<std::string> prompts_in(const std::vector<Json>& requests) {
  std::vector<std::string> prompts;
  prompts.reserve(requests.size());
  for (const auto& request : requests) prompts.push_back(request["body"]["messages"][0]["content"]);
  return prompts;
}

}  // namespace

TEST_CASE_METHOD(Bench, "no prompt is served from a cache, whatever the server is", "[server]") {
  for (const std::string owner : {"llamacpp", "vllm", "library"}) {
    INFO(owner);
    const auto result = measure(joined({"--serve", serving("cache tells_cache first_ms=40 owner=" + owner)}, kShort));
    CHECK(ms_at(result, "generation/first_token_ns") >= 40);
    CHECK(result["model"]["prompt_cache"] == (owner == "library" ? "evaded" : "off"));
    CHECK(result.contains("prompt_seed") == (owner == "library"));
    CHECK_THAT(notes_of(result), ContainsSubstring(owner == "library" ? "four other words" : "cache is off"));
    CHECK_THAT(warnings_of(result), !ContainsSubstring("cache"));
  }
}

TEST_CASE_METHOD(Bench, "a cache that stays on is seen in the server's count, and in the times", "[server]") {
  const auto told = measure(joined({"--serve", serving("cache=stubborn tells_cache owner=llamacpp")}, kShort));
  CHECK_THAT(warnings_of(told), ContainsSubstring("says that its cache served"));
  const auto silent =
      measure(joined({"--serve", serving("cache=stubborn first_ms=80 later_ms=30 owner=llamacpp")}, kShort));
  CHECK_THAT(warnings_of(silent), ContainsSubstring("A cache seems to serve them"));
}

TEST_CASE_METHOD(Bench, "--prompt-cache times the cache, and says so", "[server]") {
  const auto result = measure(joined({"--serve", serving("cache tells_cache first_ms=200"), "--prompt-cache"}, kShort));
  CHECK(ms_at(result, "generation/first_token_ns") < 100);
  CHECK_FALSE(result["summary"]["generation"].contains("prompt_tokens_per_second"));
  CHECK_THAT(notes_of(result), ContainsSubstring("prompt cache is on"));
  CHECK_THAT(warnings_of(result), !ContainsSubstring("cache"));
}

TEST_CASE_METHOD(Bench, "a fresh server gets the same prefixes in each run, and a running one new ones", "[server]") {
  const auto first_prompt = [&](const Words& words) {
    fs::remove(folder / "journal");
    std::ignore = measure(words);
    const auto prompts = prompts_in(requests("/v1/chat/completions"));
    CHECK(std::set(prompts.begin(), prompts.end()).size() == prompts.size());
    CHECK(prompts.at(0).ends_with("\none two"));
    return prompts.at(0);
  };
  CHECK(first_prompt({"--serve", serving("journal=journal")}) == first_prompt({"--serve", serving("journal=journal")}));
  const Running server({"journal=" + (folder / "journal").string()});
  const auto earlier = first_prompt({"--url", server.url()});
  fs::rename(folder / "out", folder / "earlier");
  CHECK(first_prompt({"--url", server.url()}) != earlier);
  CHECK_THAT(run_program(folder, {"compare", "earlier", "out"}).out, ContainsSubstring("answers are not compared"));
}

TEST_CASE_METHOD(Bench, "both sides of ab time the same prompts, although only one needs prefixes", "[server]") {
  const auto outcome =
      run_program(folder, joined({"ab", "--serve", serving("journal=a owner=llamacpp first_ms=1"), "--vs",
                                  "serve=" + serving("journal=b first_ms=40"), "--processes", "1", "--repeats", "2"},
                                 kShort));
  CHECK(outcome.code == 0);
  const auto a = prompts_in(requests("/v1/chat/completions", "a"));
  const auto b = prompts_in(requests("/v1/chat/completions", "b"));
  REQUIRE(a.size() > b.size());  // The faster one has more passes of warm-up.
  CHECK(std::vector(a.end() - 4, a.end()) == std::vector(b.end() - 4, b.end()));
  CHECK(a.at(1) == b.at(1));
}

TEST_CASE_METHOD(Bench, "two sides on one running server don't fill each other's cache", "[server]") {
  const Running server({"cache", "tells_cache", "first_ms=20"});
  const auto outcome = run_program(
      folder, joined({"ab", "--url", server.url(), "--processes", "1", "--repeats", "2", "--out", "out"}, kShort));
  CHECK_THAT(outcome.out + outcome.err, !ContainsSubstring("cache served") && !ContainsSubstring("load"));
  for (const char* side : {"out/a/run.json", "out/b/run.json"}) {
    const auto result = read_json(folder / side, Fault::input)["cases"][0];
    for (const auto& sentence : result["sentences"]) {
      CHECK(std::ranges::min(sentence["samples_ns"][0].get<std::vector<double>>()) >= 20e6);
      CHECK(sentence.at("cached_tokens") == 0);
    }
  }
}
