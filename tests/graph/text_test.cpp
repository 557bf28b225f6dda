#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "run_graph.hpp"
#include "support/prediction.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/protocol/answer.hpp"

namespace wisdom::test {
namespace {

using Catch::Matchers::ContainsSubstring;

const fs::path kModels = fs::absolute("tests/fixtures/models");

Json read_expected(const std::string& name) { return read_json(kModels / "expected" / (name + ".json"), Fault::input); }

/// A copy of the case's model, with its JSON files patched.
void stage(const Scratch& folder, const Json& described) {
  fs::copy(kModels / described.at("folder").get<std::string>(), folder.path(), fs::copy_options::recursive);
  for (const auto patches = described.value("patches", Json::object()); const auto& [file, changes] : patches.items()) {
    auto content = fs::exists(folder / file) ? read_json(folder / file, Fault::input) : Json::object();
    content.merge_patch(changes);
    fs::remove(folder / file);
    if (!changes.is_null()) folder.write(file, content.dump());
  }
}

/// In batches of texts of very different lengths.
void check_answers(Words words, const Json& answers, const Json& texts = read_expected("inputs").at("texts")) {
  std::vector<Json> wanted;
  for (std::size_t at = 0; const auto& input : texts) {
    const auto& answer = answers.at(at++);
    const std::string text = input.is_array() ? input[0] : input;
    if (text.empty()) continue;
    words.insert(words.end(), {"--text", text});
    if (input.is_array()) words.insert(words.end(), {"--text-pair", input[1].get<std::string>()});
    wanted.push_back(answer);
  }
  words.insert(words.end(), {"--batch", "4"});
  const auto ran = run_briefly(words);
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    const auto answer = ran.result.at("sentences").at(at).get<protocol::Answer>();
    const auto [labels, scores] = prediction<protocol::Ranking>(answer);
    CHECK(Json(answer.token_ids) == wanted[at].at("token_ids"));
    CHECK(labels == wanted[at].value("labels", Words()));
    check_near({scores.begin(), scores.end()}, wanted[at].value("scores", Json::array()), 1e-4);
    check_near(prediction<protocol::Vector>(answer).values, wanted[at].value("vector", Json::array()), 1e-4);
  }
}

TEST_CASE("ONNX Runtime gives the answers of the Python libraries, in padded batches", "[graph]") {
  const auto [task, model] = GENERATE(table<std::string, std::string>(
      {{"embedding", "bert-embedding"}, {"classification", "bert-classifier"}, {"fill-mask", "bert-mlm"}}));
  for (const auto& described : read_expected(task)) {
    const bool other_encoder = task == "embedding" && described.contains("/patches/config.json"_json_pointer);
    if (described.at("folder") != model || described.contains("weights") || other_encoder) continue;
    INFO(described.at("name"));
    const Scratch folder;
    stage(folder, described);
    folder.write("onnx/model.onnx", read_file(fixture(model + ".onnx"), Fault::input));
    check_answers({"--model", folder.path(), "--backend", "onnxruntime"}, described.at("answers"),
                  described.value("texts", read_expected("inputs").at("texts")));
  }
}

TEST_CASE("a graph's reverse dictionary ranks by the logits that transformers gives", "[graph]") {
  const auto described = read_expected("reverse-dictionary").at(GENERATE(0, 2));
  REQUIRE(described.at("folder") == "bert-mlm");
  Words words{"--model",      fixture(GENERATE("bert-mlm.onnx", "bert-mlm.pt")),
              "--base-model", kModels / "bert-mlm",
              "--candidates", kModels / "candidates.txt"};
  if (described.contains("settings")) words.insert(words.end(), {"--slots", described["settings"].at("slots").dump()});
  check_answers(words, described.at("answers"));
}

TEST_CASE("a graph's reverse dictionary gives a reference its place among transformers' scores", "[graph]") {
  const Scratch folder;
  const auto ranking = read_expected("reverse-dictionary").at(0).at("answers").at(0).at("labels").get<Words>();
  const auto ran =
      run_briefly({"--model", fixture("bert-mlm.onnx"), "--base-model", kModels / "bert-mlm", "--candidates",
                   kModels / "candidates.txt", "--references", folder.write("references.txt", ranking.at(3)), "--text",
                   read_expected("inputs").at("texts").at(0).get<std::string>()});
  CHECK(ran.result["sentences"][0]["reference_rank"] == 4);
}

TEST_CASE("a graph's reverse dictionary refuses a tokenizer with more tokens than there are logits", "[graph]") {
  const Scratch folder;
  stage(folder, {{"folder", "bert-mlm"}});
  folder.write("vocab.txt", read_file(folder / "vocab.txt", Fault::input) + "extra\n");
  const auto ran = run_briefly({"--model", fixture("bert-mlm.onnx"), "--base-model", folder.path(), "--candidates",
                                folder.write("candidates.txt", "extra\n")},
                               3);
  CHECK_THAT(ran.failure(), ContainsSubstring("larger than the embedding table"));
}

TEST_CASE("a graph takes text with a tokenizer that is named, lent or beside it", "[graph]") {
  const auto described = read_expected("classification").at(0);
  const auto model = kModels / "bert-classifier";
  const auto graph = fixture("bert-classifier.onnx");
  check_answers({"--model", fixture("bert-classifier.pt"), "--base-model", model}, described.at("answers"));
  check_answers({"--model", model, "--onnx", graph, "--backend", "onnxruntime"}, described.at("answers"));
  const Scratch folder;
  stage(folder, described);
  check_answers({"--model", folder.write("onnx/any.onnx", read_file(graph, Fault::input))}, described.at("answers"));
}

TEST_CASE("a graph that doesn't fit the task is refused, never pooled", "[graph]") {
  CHECK_THAT(
      run_briefly({"--model", fixture("bert-mlm.onnx"), "--base-model", kModels / "bert-embedding"}, 3).failure(),
      ContainsSubstring("logits") && ContainsSubstring("embedding needs"));
}

TEST_CASE("a model without a graph of the precision is unsupported, and --onnx is named", "[graph]") {
  const Scratch folder;
  stage(folder, {{"folder", "bert-embedding"}});
  folder.write("model.onnx", read_file(fixture("bert-embedding.onnx"), Fault::input));
  const auto ran = run_briefly({"--model", folder.path(), "--backend", "onnxruntime", "--precision", "int8"}, 3);
  CHECK(ran.result["status"] == "unsupported");
  CHECK_THAT(ran.failure(), ContainsSubstring("onnx/model_quantized.onnx") && ContainsSubstring("--onnx"));
}

TEST_CASE("a tokenizer is timed alone, from a folder with no weights", "[graph]") {
  const Scratch folder;
  folder.write("vocab.txt", read_file(kModels / "bert-classifier/vocab.txt", Fault::input));
  const auto text = read_expected("inputs").at("texts").at(0).get<std::string>();
  const auto ran = run_briefly({"--model", folder.path(), "--task", "tokenize", "--text", text});
  CHECK(ran.result["sentences"][0]["token_ids"] == read_expected("classification")[0]["answers"][0]["token_ids"]);
  CHECK(ran.result["sentences"][0]["parts_ns"].size() == 1);
  CHECK_FALSE(ran.result["processes"][0]["stages_ns"].contains("checkpoint"));
}

TEST_CASE("the native engine refuses Kiwi's file by name, whatever the file is called", "[graph]") {
  const Scratch folder;
  const auto file = folder.write("korean.json", R"({"decoder": {"type": "Kiwi"}, "model": {"vocab": []}})");
  const auto ran = run_briefly({"--model", kModels / "bert-mlm", "--tokenizer", file, "--backend", "libtorch"}, 3);
  CHECK(ran.result["status"] == "unsupported");
  CHECK_THAT(ran.failure(), ContainsSubstring("Kiwi") && ContainsSubstring("leave out --backend"));
}

}  // namespace
}  // namespace wisdom::test
