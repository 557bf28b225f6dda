#include "served.hpp"

using namespace wisdom;
using namespace wisdom::test;

TEST_CASE_METHOD(Bench, "the first token is the first with text, and the later ones end with the last", "[server]") {
  for (const char* orders : {"", "reasoning=2 terse stays_open"}) {
    INFO(orders);
    const auto result = measure({"--serve", serving(fmt::format("first_ms=60 later_ms=20 tail_ms=150 {}", orders)),
                                 "--max-new-tokens", "4", "--repeats", "1"});
    CHECK(within(ms_at(result, "generation/first_token_ns"), 60, 95));
    CHECK(within(ms_at(result, "generation/later_token_ns"), 12, 45));
    CHECK(within(ms_at(result, "sentence_latency_ns"), 270, 600));
    CHECK(result["sentences"][0]["output"]["text"] == " 9 2 3 4");
    CHECK(result["sentences"][0]["output_tokens"] == 4);
    const auto& rates = result["summary"]["generation"];
    const double first_seconds = ms_at(result, "generation/first_token_ns") / 1e3;
    CHECK(within(rates["prompt_tokens_per_second"]["median"].get<double>() * first_seconds, 8.99, 9.01));
  }
}

TEST_CASE_METHOD(Bench, "tokens are counted by the server and not by chunks, or not at all", "[server]") {
  const auto result = measure({"--serve", serving("later_ms=5 per_chunk=4"), "--max-new-tokens", "21"});
  CHECK(result["sentences"][0]["output_tokens"] == 21);
  CHECK(within(ms_at(result, "generation/later_token_ns"), 4, 12));
  CHECK_THAT(warnings_of(result), ContainsSubstring("several tokens in a chunk"));

  const auto uncounted = measure({"--serve", serving("later_ms=5 no_usage"), "--max-new-tokens", "4"});
  CHECK(uncounted["summary"]["generation"].size() == 2);
  CHECK(uncounted["summary"]["generation"].contains("first_token_ns"));
  CHECK(uncounted["summary"]["generation"].contains("longest_gap_ns"));
  CHECK_THAT(notes_of(uncounted), ContainsSubstring("no count"));
}

TEST_CASE_METHOD(Bench, "a stream that arrives at once, or no stream, has no time for later tokens", "[server]") {
  const auto buffered = measure({"--serve", serving("later_ms=2 buffered")});
  CHECK_FALSE(buffered["summary"]["generation"].contains("later_token_ns"));
  CHECK_THAT(warnings_of(buffered), ContainsSubstring("all at once"));
  const auto whole = measure({"--serve", serving("whole")});
  CHECK_FALSE(whole["summary"]["generation"].contains("first_token_ns"));
  CHECK(whole["sentences"][0]["output"]["text"] == "all of it");
}

TEST_CASE_METHOD(Bench, "the longest gap and what queueing adds have figures of their own", "[server]") {
  const auto result =
      measure({"--serve", serving("later_ms=5 gap_ms=120 queue_ms=40 timings"), "--max-new-tokens", "5"});
  CHECK(within(ms_at(result, "generation/longest_gap_ns"), 110, 300));
  CHECK(within(ms_at(result, "calls/overhead_ns"), 40, 120));
}

TEST_CASE_METHOD(Bench, "decoding is greedy and of a fixed length, and another length is warned of", "[server]") {
  const Words fixed{"--min-new-tokens", "6", "--max-new-tokens", "6"};
  CHECK_THAT(warnings_of(measure(joined({"--serve", serving("journal=journal later_ms=1")}, fixed))),
             !ContainsSubstring("tokens"));
  const auto body = requests("/v1/chat/completions").back()["body"];
  CHECK(body["temperature"] == 0);
  CHECK(body["max_tokens"] == 6);
  CHECK(body["ignore_eos"] == true);
  CHECK_THAT(warnings_of(measure(joined({"--serve", serving("tokens=4")}, fixed))),
             ContainsSubstring("some were shorter"));
  CHECK_THAT(warnings_of(measure({"--serve", serving("tokens=40")})), ContainsSubstring("ignores the limit of 32"));
  CHECK_THAT(warnings_of(measure(joined({"--serve", serving("strict")}, fixed))), ContainsSubstring("Without a count"));
}

TEST_CASE_METHOD(Bench, "--length is that of the whole prompt, by the server's tokenizer or our own", "[server]") {
  for (const char* api : {"chat", "completions", "embeddings"}) {
    const auto result = measure({"--serve", serving("tokenizer"), "--api", api, "--length", "50"});
    CHECK(result["sentences"][0]["prompt_tokens"] == 50);
  }
  CHECK(measure({"--serve", serving(""), "--length", "50"}, 3)["status"] == "unsupported");
  CHECK(measure({"--serve", serving("tokenizer"), "--length", "4"}, 3)["status"] == "unsupported");

  // It frames a text with two tokens, which this server doesn't count.
  folder.write("words/vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\none\ntwo\n");
  const auto own = measure({"--serve", serving(""), "--api", "embeddings", "--length", "50", "--tokenizer", "words"});
  CHECK(own["sentences"][0]["prompt_tokens"] == 48);
  CHECK_THAT(warnings_of(own), ContainsSubstring("did not have 50 tokens"));
}

TEST_CASE_METHOD(Bench, "Server-Timing counts by its only entry or its total", "[server]") {
  folder.write("body.json", R"({"q": "{text}"})");
  const auto with = [&](const std::string& header) {
    return measure({"--serve", serving(fmt::format("first_ms=60 'timing={}'", header)), "--url",
                    "http://127.0.0.1:{port}/predict", "--api", "json", "--body", "body.json"});
  };
  for (const char* header : {"app;dur=50", "db;dur=5,total;dur=50,app;dur=1"}) {
    const auto result = with(header);
    CHECK(within(ms_at(result, "sentence_latency_ns") - ms_at(result, "calls/overhead_ns"), 49.9, 50.1));
  }
  CHECK_FALSE(with("db;dur=5,app;dur=50")["summary"]["calls"].contains("overhead_ns"));
}
