#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "staged_model.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using libtorch::StagedModel;

namespace {

protocol::Answer answer_to(worker::Model& model, const protocol::Input& input) {
  model.tokenize({Json(input).get<protocol::Input>()});
  model.forward();
  model.decode();
  return model.answers().front();
}

}  // namespace

TEST_CASE("an input with a length reads as its text written that many times, in every task", "[engines]") {
  const auto [fixture, ranks] = GENERATE(table<std::string, bool>(
      {{"bert-mlm", false}, {"bert-mlm", true}, {"bert-classifier", false}, {"bert-embedding", false}}));
  StagedModel staged(fixture);
  if (ranks) staged.use_candidates({"a", "the"});
  const auto model = staged.load();
  const auto written = answer_to(*model, {"a the a the a"}).token_ids;
  for (const auto* text : {"a the", "a the a the a", "a the a the a a a a a a a"}) {
    const auto answer = answer_to(*model, {text, static_cast<int>(written.size())});
    CHECK(answer.token_ids == written);
    CHECK(answer.cut_tokens == 0);
  }
}

TEST_CASE("every length from the frame's to the model's limit is met, and no other", "[engines]") {
  const auto model = StagedModel("bert-mlm").load();
  const auto* text = GENERATE("a", "a the [MASK] a");
  for (int tokens = 3; tokens <= 32; ++tokens) CHECK(std::ssize(answer_to(*model, {text, tokens}).token_ids) == tokens);
  for (const int tokens : {-1, 2, 33}) {
    CHECK_THAT(test::error_of(Fault::unsupported, [&] { model->tokenize({{text, tokens}}); }),
               ContainsSubstring("takes 3 to 32"));
  }
}

TEST_CASE("a text without tokens cannot be given a length", "[engines]") {
  const auto model = StagedModel("bert-mlm").load();
  CHECK_THAT(test::error_of(Fault::unsupported, [&] { model->tokenize({{" ", 8}}); }), ContainsSubstring("no tokens"));
}
