#include "wisdom/quality/scores.hpp"

#include <cmath>

#include <catch2/catch_test_macros.hpp>

#include "wisdom/core/json.hpp"

using namespace wisdom;

namespace {

using Scores = std::map<std::string, double>;

record::Case scored(record::Case result, const std::vector<protocol::Answer>& answers,
                    const std::vector<std::string>& references) {
  result.sentences.resize(answers.size());
  for (std::size_t at = 0; at < answers.size(); ++at)
    result.sentences[at] = {.answer = answers[at], .reference = references[at]};
  quality::add_scores(result);
  return result;
}

record::Case task(const char* name) { return {.model = {.info = {.task = name}}}; }
protocol::Answer text(const std::string& output) { return {.output = protocol::Text{output}}; }
protocol::Answer labels(std::vector<std::string> names) { return {.output = protocol::Ranking{std::move(names)}}; }
bool warns(const record::Case& result, std::string_view words) {
  return result.warnings.size() == 1 && result.warnings.front().find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("BLEU and chrF have sacreBLEU's values and signatures", "[quality]") {
  for (const auto& corpus : read_json("tests/fixtures/overlaps.json", Fault::input)) {
    INFO(corpus.dump());
    std::vector<protocol::Answer> answers;
    answers.reserve(corpus["outputs"].size());
    for (const auto& output : corpus["outputs"]) answers.push_back(text(output.get<std::string>()));
    const bool lowercase = corpus["lowercase"];
    const auto result =
        scored({.settings = {.lowercase = lowercase}}, answers, corpus["references"].get<std::vector<std::string>>());
    for (const std::string name : {"bleu", "chrf"}) {
      const auto key = lowercase ? name + "_lowercase" : name;
      CHECK(std::abs(result.scores.at(key) - corpus[name][0].get<double>()) < 1e-9);
      CHECK(result.signatures.at(key) == corpus[name][1].get<std::string>());
    }
  }
}

TEST_CASE("scores of text that would mislead come with a warning", "[quality]") {
  CHECK(warns(scored(task("translation"), {text("a cat")}, {"A cat"}), "--lowercase"));
  CHECK(warns(scored(task("translation"), {text("猫です")}, {"猫です"}), "Go by chrF"));
  CHECK(scored(task("translation"), {text("A dog")}, {"A cat"}).warnings.empty());
}

TEST_CASE("a classifier is scored by the names of its labels", "[quality]") {
  const std::vector answers{labels({"good", "bad"}), labels({"bad", "good"})};
  CHECK(scored(task("classification"), answers, {"good", "good"}).scores == Scores{{"accuracy", 0.5}});
  CHECK(warns(scored(task("classification"), answers, {"good", "fine"}), "count as wrong"));
  const auto numbers = scored(task("classification"), answers, {"1", "0"});
  CHECK((numbers.scores.empty() && warns(numbers, "none of the labels that the model gave (bad, good)")));
}

TEST_CASE("a mask's token is compared without its mark for a space", "[quality]") {
  const std::vector answers{labels({"ĠcafÃ©"}), labels({"▁Paris"}), labels({"tea"}), labels({"milk"})};
  CHECK(scored(task("fill-mask"), answers, {"café", "Paris", "tea", "beer"}).scores == Scores{{"top_1", 0.75}});
}

TEST_CASE("a reverse dictionary is scored by its references' ranks", "[quality]") {
  const record::Case dictionary{.candidates = record::Candidates{50}};
  const std::vector<protocol::Answer> ranks{
      {.reference_rank = 1}, {.reference_rank = 3}, {.reference_rank = 4}, {.reference_rank = 40}};
  CHECK(scored(dictionary, ranks, {"a", "b", "c", "d"}).scores ==
        Scores{{"top_1", 0.25}, {"top_3", 0.5}, {"median_rank", 3.5}});
  const auto unranked = scored(dictionary, {labels({"a", "b", "c"})}, {"c"});
  CHECK((unranked.scores == Scores{{"top_1", 0}, {"top_3", 1}} && warns(unranked, "no median rank")));
}

TEST_CASE("a task without a score says so", "[quality]") {
  for (const char* name : {"embedding", "token-classification"}) {
    const auto result = scored(task(name), {labels({"a"})}, {"a"});
    CHECK((result.scores.empty() && warns(result, "gives no score")));
  }
}

TEST_CASE("labels that a script gives as text are scored by the task of --task", "[quality]") {
  const auto result = scored({.settings = {.task = "classification"}}, {text("good"), text("good")}, {"good", "bad"});
  CHECK(result.scores == Scores{{"accuracy", 0.5}});
}
