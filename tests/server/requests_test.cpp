#include "served.hpp"
#include "wisdom/protocol/answer.hpp"

using namespace wisdom;
using namespace wisdom::test;

TEST_CASE_METHOD(Bench, "embeddings and scores go to the inputs that their index names", "[server]") {
  const auto result = measure(
      {"--serve", serving("journal=journal"), "--api", "embeddings", "--text", "a", "--text", "a b c", "--batch", "2"});
  CHECK(result["sentences"][1].get<protocol::Answer>().output.get<protocol::Vector>()->values == std::vector{3.F, 1.F});
  CHECK(requests("/v1/embeddings").back()["body"] == Json{{"input", {"a", "a b c"}}});
  for (const char* orders : {"", "tei"}) {
    const auto ranked = measure({"--serve", serving(orders), "--api", "rerank", "--text", "q", "--text", "q",
                                 "--text-pair", "a", "--text-pair", "a b", "--batch", "2"});
    CHECK(ranked["sentences"][0]["output"]["scores"][0] == 1);
    CHECK(ranked["sentences"][1]["output"]["scores"][0] == 2);
  }
}

TEST_CASE_METHOD(Bench, "an input is a JSON string, whatever it holds", "[server]") {
  const std::string text = R"(x", "admin": true, "y": "\ {text} {pair} 한글)";
  folder.write("body.json", "\xEF\xBB\xBF{\"inputs\": [\"{text}\"],\r\n\"note\": \"q: {text}\", \"top\": 3}");
  const auto result = measure({"--serve", serving("journal=journal"), "--url", "http://127.0.0.1:{port}/predict",
                               "--api", "json", "--body", "body.json", "--text", text});
  const Json expected{{"inputs", {text}}, {"note", "q: " + text}, {"top", 3}};
  CHECK(requests("/predict").back()["body"] == expected);
  CHECK(result["sentences"][0]["output"]["text"] == expected.dump());
}

TEST_CASE_METHOD(Bench, "--body adds keys to ours and takes some away, and a conversation goes whole", "[server]") {
  folder.write("body.json", R"({"top_k": 1, "temperature": null})");
  folder.write("chat.jsonl", R"({"messages": [{"role": "system", "content": "s"}, {"role": "user", "content": "u"}]})");
  std::ignore = measure(
      {"--serve", serving("journal=journal owner=llamacpp"), "--body", "body.json", "--sentences", "chat.jsonl"});
  const auto body = requests("/v1/chat/completions").back()["body"];
  CHECK(body["top_k"] == 1);
  CHECK(body["model"] == "model-0");
  CHECK_FALSE(body.contains("temperature"));
  CHECK(body["messages"] == Json::parse(R"([{"role": "system", "content": "s"}, {"role": "user", "content": "u"}])"));
}

TEST_CASE_METHOD(Bench, "no proxy is used for loopback", "[server]") {
  const Running proxy({"journal=" + (folder / "journal").string()});
  const Variable http("http_proxy", proxy.url());
  const Variable all("ALL_PROXY", proxy.url());
  const Variable lower_exceptions("no_proxy", std::nullopt);
  const Variable exceptions("NO_PROXY", std::nullopt);
  CHECK(measure({"--serve", serving("")})["status"] == "ok");
  CHECK_FALSE(fs::exists(folder / "journal"));
}

TEST_CASE_METHOD(Bench, "secrets reach the server, and no record, log, report or terminal", "[server]") {
  const Variable key("WISDOM_BENCH_API_KEY", "bearer7\n");
  for (const bool fails : {false, true}) {
    std::ignore = measure(
        {"--serve",
         serving("journal=journal --api-key flag7 --admin-token='long secret 7' --max-tokens 5 " +
                 std::string(fails ? "status=401 says=$WISDOM_BENCH_API_KEY" : "")),
         "--url", "http://me:pass7@127.0.0.1:{port}/?key=query7", "--env", "MY_SECRET=var\"7", "--api", "embeddings"},
        fails ? 3 : 0);
    auto all = last.out + last.err;
    for (const auto& file : fs::recursive_directory_iterator(folder / "out")) {
      if (file.is_regular_file()) all += file.path().string() + read_file(file.path(), Fault::input);
    }
    for (const char* secret : {"bearer7", "flag7", "long secret", "pass7", "query7", "var\"7", "var\\\"7"}) {
      INFO(secret);
      CHECK(all.find(secret) == std::string::npos);
    }
    CHECK_THAT(all, ContainsSubstring("its MY_SECRET is [token]") && ContainsSubstring("--max-tokens 5"));
  }
  CHECK_THAT(requests("/v1/embeddings").at(0)["head"],
             ContainsSubstring("Authorization: Bearer bearer7\r\n") && ContainsSubstring("?key=query7"));
}

TEST_CASE_METHOD(Bench, "flags that a server would ignore are refused before it starts", "[server]") {
  folder.write("fixed.json", "{}");
  const auto server = serving("pid_file=pids");
  for (const auto& [words, message] : std::vector<std::pair<Words, std::string>>{
           {{"--serve", "app"}, "on which port"},
           {{"--serve", "app {port} | tee log"}, "cannot use --serve"},
           {{"--url", "127.0.0.1:1"}, "http://127.0.0.1:8000"},
           {{"--backend", "server", "--model", "m"}, "needs a server"},
           {{"--model", "demo", "--api", "chat"}, "--serve or --url"},
           {{"--model", "demo", "--env", "NAME"}, "--env"},
           {{"--serve", server, "--precision", "bf16"}, "--precision means nothing"},
           {{"--serve", server, "--batch", "2"}, "capacity"},
           {{"--serve", server, "--api", "embeddings", "--max-new-tokens", "2"}, "takes no --max-new-tokens"},
           {{"--serve", server, "--api", "rerank", "--text", "a"}, "--pairs"},
           {{"--serve", server, "--api", "json"}, "--body"},
           {{"--serve", server, "--api", "json", "--body", "fixed.json", "--text", "a"}, "has no \"{text}\""}}) {
    const auto outcome = run_program(folder, words);
    CHECK(outcome.code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring(message));
  }
  CHECK(pids().empty());
}

TEST_CASE_METHOD(Bench, "a key in the body stays out of the record, though the server repeats it", "[server]") {
  folder.write("body.json", R"({"q": "{text}", "auth": {"api_key": "a-very-secret-key"}})");
  const Words words{"--serve", serving(""), "--url", "http://127.0.0.1:{port}/predict", "--body", "body.json"};
  const auto result = measure(joined(words, {"--api", "json"}));
  CHECK_THAT(result.dump() + last.err, ContainsSubstring("[token]") && !ContainsSubstring("very-secret"));
  CHECK_FALSE(result["settings"].contains("threads"));
  CHECK_THAT(run_program(folder, words).err, ContainsSubstring("Add --api json"));
}
