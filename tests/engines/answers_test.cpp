#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "staged_model.hpp"
#include "support/prediction.hpp"
#include "support/prerequisites.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/engines/libtorch/load.hpp"

namespace wisdom::libtorch {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using test::prediction;
using Texts = std::vector<std::string>;

constexpr double kTolerance = 1e-4;

void check_close(const auto& values, const std::vector<double>& expected, double tolerance) {
  REQUIRE(values.size() == expected.size());
  for (std::size_t index = 0; index < values.size(); ++index)
    CHECK_THAT(values[index], WithinAbs(expected[index], tolerance));
}

void check_answer(const protocol::Answer& answer, const Json& expected) {
  CHECK(answer.token_ids == expected.at("token_ids").get<std::vector<std::int32_t>>());
  CHECK(answer.output.predictions().size() == 1);
  const auto ranking = prediction<protocol::Ranking>(answer);
  CHECK(ranking.labels == expected.value("labels", Texts()));
  const auto scores = expected.value("scores", std::vector<double>());
  REQUIRE(ranking.scores.size() == scores.size());
  for (std::size_t index = 0; index < scores.size(); ++index) {
    // The relative bound holds the small probabilities, any of which would meet the absolute one.
    CHECK_THAT(ranking.scores[index], WithinAbs(scores[index], kTolerance) && WithinRel(scores[index], kTolerance));
  }
  check_close(prediction<protocol::Vector>(answer).values, expected.value("vector", std::vector<double>()), kTolerance);
  const auto tokens = prediction<protocol::TokenLabels>(answer);
  CHECK(tokens.labels == expected.value("token_labels", Texts()));
  check_close(tokens.scores, expected.value("token_scores", std::vector<double>()), kTolerance);
  CHECK(prediction<protocol::Text>(answer).text == expected.value("text", ""));
  CHECK(answer.output_tokens.value_or(0) == expected.value("output_tokens", 0));
}

/// Each is a text, or a list of two.
protocol::Batch read_inputs(const Json& texts) {
  protocol::Batch batch;
  for (const auto& text : texts) {
    batch.push_back(text.is_array() ? protocol::Input{.text = text[0], .pair = text[1].get<std::string>()}
                                    : protocol::Input{.text = text});
  }
  return batch;
}

void check_cases(const std::string& task) {
  const auto inputs = read_expected("inputs");
  const std::string optimize = GENERATE("full", "none");
  for (const auto& fixture : read_expected(task)) {
    DYNAMIC_SECTION(fixture.at("name").get<std::string>() << ", --optimize " << optimize) {
      StagedModel staged(fixture.at("folder"));
      const auto patches = fixture.value("patches", Json::object());
      for (const auto& [file, changes] : patches.items()) staged.patch(file, changes);
      if (fixture.contains("weights")) staged.use_weights(fixture.at("weights"));
      if (fixture.contains("settings")) from_json(fixture.at("settings"), staged.request.settings);
      if (task == "reverse-dictionary") staged.use_candidates(inputs.at("candidates"));
      if (optimize == "none") staged.request.settings.optimize = optimize;

      const auto model = staged.load();
      CHECK(model->info().task == task);
      CHECK(model->info().warnings.empty());
      const auto batch = read_inputs(fixture.value("texts", inputs.at("texts")));
      const auto together = infer_batch(*model, batch);
      REQUIRE(together.size() == batch.size());
      for (std::size_t index = 0; index < batch.size(); ++index) {
        INFO(batch[index].text);
        check_answer(infer_batch(*model, {batch[index]}).at(0), fixture.at("answers").at(index));
        INFO("in a batch");
        check_answer(together[index], fixture.at("answers").at(index));
      }
    }
  }
}

TEST_CASE("tokens are labelled as by transformers", "[engines]") { check_cases("token-classification"); }

TEST_CASE("decoders continue a text as transformers does", "[engines]") { check_cases("text-generation"); }

TEST_CASE("a lower precision gives nearly the vectors of sentence-transformers, and says so", "[engines]") {
  const auto [precision, tolerance] =
      GENERATE(table<std::string, double>({{"int8", 0.05}, {"bf16", 0.05}, {"fp16", 0.005}}));
  StagedModel staged("bert-embedding");
  staged.request.settings.precision = precision;
  const auto model = staged.load();
  CHECK(model->info().precision == precision);
  const auto answers = infer(*model, read_expected("inputs").at("texts"));
  const auto expected = read_expected("embedding").at(0).at("answers");
  for (std::size_t index = 0; index < expected.size(); ++index) {
    check_close(prediction<protocol::Vector>(answers.at(index)).values, expected[index].at("vector"), tolerance);
  }
  CHECK(std::abs(prediction<protocol::Vector>(answers[0]).values.at(0) - expected[0]["vector"][0].get<double>()) >
        1e-6);
}

TEST_CASE("a model says whose code computes", "[engines]") {
  test::skip_without_avx2();
  StagedModel staged("bert-mlm");
  CHECK_THAT(staged.load()->info().kernels.value_or(""), ContainsSubstring("own AVX"));
  staged.request.settings.optimize = "none";
  CHECK(staged.load()->info().kernels == "LibTorch's operators");
}

TEST_CASE("a reference's rank is its place among transformers' scores", "[engines]") {
  const auto inputs = read_expected("inputs");
  const auto model = StagedModel("bert-mlm").use_candidates(inputs.at("candidates")).load();
  const Texts ranking = read_expected("reverse-dictionary").at(0).at("answers").at(0).at("labels");
  for (int rank = 0; const auto& candidate : ranking) {
    CHECK(infer_batch(*model, {{.text = inputs["texts"][0], .reference = candidate}}).at(0).reference_rank == ++rank);
  }
}

TEST_CASE("many candidates get the same scores from three threads as from one", "[engines]") {
  const auto inputs = read_expected("inputs");
  StagedModel staged("bert-mlm");
  staged.use_candidates(inputs.at("candidates")).request.settings.candidate_count = 20'000;
  const protocol::Batch batch{{.text = inputs["texts"][0], .reference = inputs["candidates"][0].get<std::string>()}};
  const auto alone = infer_batch(*staged.load(), batch).at(0);
  staged.request.settings.threads = 3;
  const auto shared = infer_batch(*staged.load(), batch).at(0);
  CHECK(shared.reference_rank.value() == alone.reference_rank.value());
  CHECK(prediction<protocol::Ranking>(shared).labels == prediction<protocol::Ranking>(alone).labels);
  check_close(prediction<protocol::Ranking>(shared).scores, prediction<protocol::Ranking>(alone).scores, 1e-9);
}

TEST_CASE("embeddings are those of sentence-transformers, alone and in a batch", "[engines]") {
  check_cases("embedding");
}

TEST_CASE("classes are those of transformers, alone and in a batch", "[engines]") { check_cases("classification"); }

TEST_CASE("masks are filled as by transformers, however the weights are stored", "[engines]") {
  check_cases("fill-mask");
}

TEST_CASE("a reverse dictionary ranks by the logits that transformers gives", "[engines]") {
  check_cases("reverse-dictionary");
}

TEST_CASE("tied weights count once among the parameters", "[engines]") {
  const auto expected = read_expected("inputs").at("bert_mlm_parameters").get<std::int64_t>();
  CHECK(StagedModel("bert-mlm").load()->info().parameters == expected);
  CHECK(StagedModel("bert-mlm").use_weights("old-names.bin").load()->info().parameters == expected);
  // Its file holds a copy of the embeddings as the head.
  CHECK(StagedModel("qwen3").load()->info().parameters ==
        read_expected("inputs").at("qwen3_parameters").get<std::int64_t>());
}

TEST_CASE("an answer says when a mask was appended, or was one of several", "[engines]") {
  const auto answers = infer(*StagedModel("bert-mlm").load(), {"hot [MASK]", "hot", "[MASK] [MASK]"});
  CHECK_FALSE(answers[0].note);
  CHECK_THAT(answers[1].note.value_or(""), ContainsSubstring("appended"));
  CHECK_THAT(answers[2].note.value_or(""), ContainsSubstring("first of several"));
}

TEST_CASE("an answer counts the tokens that were cut and those that are unknown", "[engines]") {
  std::string text = "☃ ☃ ";
  for (int word = 2; word < 40; ++word) text += "tea ";
  const auto check_kept = [&](const StagedModel& staged, int kept) {
    const auto answer = infer(*staged.load(), {text}).at(0);
    CHECK(answer.text_tokens == kept);
    CHECK(answer.cut_tokens == 40 - kept);
    CHECK(answer.unknown_tokens == 2);
  };
  // Of 32 positions, the special tokens take two; then a mask takes one, or two slots and their separator three.
  check_kept(StagedModel("bert-classifier"), 30);
  check_kept(StagedModel("bert-mlm"), 29);
  check_kept(StagedModel("bert-mlm").use_candidates({"hot tea"}), 27);
  CHECK(infer(*StagedModel("gpt2").load(), {"<|endoftext|>"}).at(0).unknown_tokens == 0);
}

TEST_CASE("candidates that are unknown tokens, or not those of the training, get a warning", "[engines]") {
  const auto warnings_of = [](const StagedModel& staged) { return Json(staged.load()->info().warnings).dump(); };
  CHECK_THAT(warnings_of(StagedModel("bert-mlm").use_candidates({"tea", "☃"})), ContainsSubstring("1 of 2 candidates"));
  CHECK_THAT(warnings_of(StagedModel("bert-mlm").use_weights("with-table.bin").use_candidates({"tea"})),
             ContainsSubstring("wisdom2subwords"));
}

TEST_CASE("a load goes through its four stages in order", "[engines]") {
  const StagedModel staged("bert-mlm");
  Texts stages;
  const auto model = load(staged.request, [&](protocol::Stage stage, const std::function<void()>& work) {
    if (stages.empty() || stages.back() != name_of(stage)) stages.emplace_back(name_of(stage));
    work();
  });
  CHECK(stages == Texts{"config", "tokenizer", "checkpoint", "prepare"});
}

}  // namespace
}  // namespace wisdom::libtorch
