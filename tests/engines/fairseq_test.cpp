#include <span>
#include <tuple>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "staged_model.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/engines/libtorch/load.hpp"

namespace wisdom::libtorch {
namespace {

using Catch::Matchers::ContainsSubstring;

const fs::path kFairseqFixtures = "tests/fixtures/fairseq";

Json expected(const std::string& name) { return read_json(kFairseqFixtures / "expected.json", Fault::input).at(name); }

/// A copy of the trained model's folder.
struct Translator {
  Translator() {
    fs::copy(kFairseqFixtures / "pl-en", folder.path());
    request.paths = {
        .weights = folder / "checkpoint_best.pt", .data_folder = folder.path(), .bpe_codes = folder / "bpecodes"};
    request.settings.threads = 1;
  }

  [[nodiscard]] std::unique_ptr<worker::Model> load() const {
    return libtorch::load(request, [](protocol::Stage /*stage*/, const std::function<void()>& work) { work(); });
  }

  [[nodiscard]] std::string refusal(Fault fault) const {
    return test::error_of(fault, [&] { std::ignore = load(); });
  }

  /// Uses a random model whose pickle has every `from` replaced by bytes of the same length.
  void rewrite(const std::string& fixture, std::string_view from, std::string_view to) {
    auto bytes = read_file(kFairseqFixtures / fixture, Fault::input);
    REQUIRE(bytes.find(from) != std::string::npos);
    for (auto at = bytes.find(from); at != std::string::npos; at = bytes.find(from, at + 1)) {
      bytes.replace(at, from.size(), to);
    }
    folder.write("checkpoint_best.pt", bytes);
  }

  void check_translations(const std::string& name, std::size_t batch) const {
    const auto model = load();
    const std::vector<std::string> texts = expected("texts");
    const auto wanted = expected(name);
    for (std::size_t first = 0; first < texts.size(); first += batch) {
      const auto some = std::span(texts).subspan(first, batch);
      const auto answers = infer(*model, {some.begin(), some.end()});
      for (std::size_t member = 0; member < batch; ++member) {
        CAPTURE(name, some[member]);
        CHECK(answers.at(member).output ==
              protocol::Output(protocol::Text{wanted[first + member]["text"].get<std::string>()}));
        CHECK(answers.at(member).output_tokens.value() == wanted[first + member]["tokens"].get<int>());
      }
    }
  }

  test::Scratch folder;
  protocol::LoadRequest request;
};

TEST_CASE("a model that fairseq trained gives its translations, alone and in batches", "[fairseq]") {
  REQUIRE(expected("beam 1, batch 1") != expected("beam 5, batch 1"));
  const auto beam = GENERATE(1, 5);
  const auto batch = GENERATE(1U, 5U);
  Translator model;
  if (beam != 5) model.request.settings.beam = beam;
  model.check_translations(fmt::format("beam {}, batch {}", beam, batch), batch);
}

TEST_CASE("each layout, kind of position, place of the norms and old name gives fairseq's translations", "[fairseq]") {
  const std::string name = GENERATE("old-names", "omegaconf-nested", "dict-nested");
  Translator model;
  model.request.paths.weights = kFairseqFixtures / (name + ".pt");
  model.check_translations(name, 10);
}

TEST_CASE("equal limits give each translation that many tokens, in as many steps", "[fairseq]") {
  Translator model;
  model.request.settings.min_new_tokens = model.request.settings.max_new_tokens = 12;
  model.request.settings.optimize = GENERATE("full", "none");
  model.check_translations("12 tokens", 20);

  const auto loaded = model.load();
  const auto before = Clock::now();
  std::ignore = infer(*loaded, {"Kot lubi chleb."});
  const auto generation = loaded->generation().value();
  CHECK(generation.steps == 12);
  CHECK(before < generation.encoded.value());
  CHECK(generation.encoded < generation.first_token);
}

TEST_CASE("a beam wider than the vocabulary, and a limit of one token, still end", "[fairseq]") {
  Translator model;
  model.request.settings.beam = 200;
  const auto most = GENERATE(1, 3);
  model.request.settings.max_new_tokens = most;
  const auto tokens = infer(*model.load(), {"Kot."}).at(0).output_tokens.value();
  CHECK(tokens >= 1);
  CHECK(tokens <= most);
}

TEST_CASE("an input is cut to the encoder's positions, or repeated to the length asked for", "[fairseq]") {
  Translator model;
  model.request.paths.weights = kFairseqFixtures / "dict-nested.pt";
  const auto loaded = model.load();
  std::string text;
  for (int copy = 0; copy < 100; ++copy) text += "chleb ☂ ";
  const auto cut = infer(*loaded, {text}).at(0);
  CHECK(cut.token_ids.size() == 64);
  CHECK(cut.token_ids.back() == 2);
  CHECK(cut.cut_tokens == 137);
  CHECK(cut.unknown_tokens == 31);

  loaded->tokenize({{.text = "Kot lubi chleb.", .tokens = 30}});
  loaded->forward();
  loaded->decode();
  CHECK(loaded->answers().at(0).token_ids.size() == 30);
  CHECK(loaded->answers().at(0).cut_tokens == 0);
  CHECK_THAT(test::error_of(Fault::unsupported, [&] { loaded->tokenize({{.text = "Kot", .tokens = 65}}); }),
             ContainsSubstring("1 to 64"));
}

TEST_CASE("languages that the checkpoint lacks come from the names of the data, or from one flag", "[fairseq]") {
  Translator model;
  model.rewrite("old-names.pt", "_lang", "_none");
  CHECK_THAT(model.refusal(Fault::model_files), ContainsSubstring("Give --source-lang and --target-lang"));
  SECTION("the data") {
    model.folder.write("train.pl-en.en.idx", "");
    CHECK_THAT(model.load()->info().notes.at(0), ContainsSubstring("from pl to en"));
    model.folder.write("train.en-pl.en.idx", "");
  }
  SECTION("one flag") {
    model.request.settings.target_lang = "en";
    CHECK_THAT(model.load()->info().notes.at(0), ContainsSubstring("from pl to en"));
    model.folder.write("dict.de.txt", "");
  }
  CHECK_THAT(model.refusal(Fault::model_files), ContainsSubstring("cannot tell the languages"));
}

TEST_CASE("what the engine does not implement of fairseq is refused by name", "[fairseq]") {
  Translator model;
  SECTION("an architecture") {
    model.rewrite("dict-nested.pt", "transformer", "lightconv_x");
    CHECK_THAT(model.refusal(Fault::unsupported), ContainsSubstring("arch to \"lightconv_x\""));
  }
  SECTION("a task") {
    model.rewrite("old-names.pt", "translation", "denoising_x");
    CHECK_THAT(model.refusal(Fault::unsupported), ContainsSubstring("task to \"denoising_x\""));
  }
  SECTION("an option") {
    model.rewrite("old-names.pt", "max_tokens", "scale_attn");
    CHECK_THAT(model.refusal(Fault::unsupported), ContainsSubstring("scale_attn to 99"));
  }
  SECTION("more tokens than positions") {
    model.request.settings.max_new_tokens = 1025;
    CHECK_THAT(model.refusal(Fault::unsupported), ContainsSubstring("max_target_positions to 1024"));
  }
}

TEST_CASE("a fairseq model's files that do not belong together are an error", "[fairseq]") {
  Translator model;
  SECTION("a missing weight") {
    model.rewrite("old-names.pt", "decoder.layers.0.fc2.bias", "decoder.layers.0.fc3.bias");
    CHECK_THAT(model.refusal(Fault::model_files), ContainsSubstring("no tensor \"decoder.layers.0.fc2.bias\""));
  }
  SECTION("a weight that would be ignored") {
    model.rewrite("old-names.pt", "decoder.embed_positions._float_tensor", "decoder.adaptive_softmax.tail.0.bias_");
    CHECK_THAT(model.refusal(Fault::model_files), ContainsSubstring("decoder.adaptive_softmax.tail.0.bias_"));
  }
  SECTION("another dictionary") {
    model.folder.write("dict.en.txt", "tea 1\n");
    CHECK_THAT(model.refusal(Fault::model_files), ContainsSubstring("dict.en.txt has 5 symbols"));
  }
  SECTION("swapped languages") {
    model.request.settings.source_lang = "en";
    CHECK_THAT(model.refusal(Fault::model_files), ContainsSubstring("trained from pl to en"));
  }
  SECTION("another kind of checkpoint") {
    model.request.paths.weights = fs::path("tests/fixtures/checkpoints") / GENERATE("plain.safetensors", "zip.bin");
    CHECK_THAT(model.refusal(Fault::model_files), ContainsSubstring("is no fairseq checkpoint"));
  }
}

TEST_CASE("languages mean nothing to a native model that does not translate", "[fairseq]") {
  StagedModel model("bert-mlm");
  model.request.settings.target_lang = "en";
  CHECK_THAT(model.refusal(Fault::unsuited), ContainsSubstring("--target-lang means nothing"));
}

}  // namespace
}  // namespace wisdom::libtorch
