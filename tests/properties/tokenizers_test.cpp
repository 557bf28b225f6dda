#include <algorithm>
#include <iterator>

#include <catch2/catch_test_macros.hpp>

#include "dice.hpp"
#include "wisdom/text/fairseq.hpp"
#include "wisdom/text/sentencepiece.hpp"
#include "wisdom/text/tokenizer.hpp"

namespace wisdom::text {
namespace {

const fs::path kModels = "tests/fixtures/models";
constexpr int kTexts = 200;

}  // namespace

TEST_CASE("byte-level BPE gives any text back", "[properties]") {
  const auto tokenizer = load_tokenizer(kModels / "gpt2");
  for (test::Dice dice(1); const auto& text : dice.texts(kTexts)) {
    CHECK(tokenizer->decode(tokenizer->pieces(text)) == text);
  }
}

TEST_CASE("cutting keeps a text's first tokens and its frame, and counts the rest", "[properties]") {
  const auto tokenizer = load_tokenizer(kModels / "bert-embedding");
  const auto& special = tokenizer->special();
  for (test::Dice dice(2); const auto& text : dice.texts(kTexts)) {
    INFO(text);
    const auto room = dice.between<std::size_t>(1, 12);
    auto expected = tokenizer->pieces(text);
    const auto cut = expected.size() - std::min(expected.size(), room);
    expected.resize(expected.size() - cut);
    expected.insert(expected.begin(), *special.start);
    expected.push_back(*special.separator);
    const auto encoding = tokenizer->encode(text, room + 2);
    CHECK(encoding.ids == expected);
    CHECK(encoding.cut_tokens == cut);
  }
}

TEST_CASE("a pair fills its room, and loses no more than it must", "[properties]") {
  constexpr std::size_t kFrame = 3;
  const auto tokenizer = load_tokenizer(kModels / "bert-embedding");
  for (test::Dice dice(3); const auto& first : dice.texts(kTexts)) {
    const auto second = dice.text();
    const auto room = dice.between<std::size_t>(kFrame + 2, 30);
    const auto whole = tokenizer->pieces(first).size() + tokenizer->pieces(second).size() + kFrame;
    const auto pair = tokenizer->encode_pair(first, second, room);
    CHECK(pair.ids.size() == std::min(whole, room));
    CHECK(pair.ids.size() + pair.cut_tokens == whole);
  }
}

TEST_CASE("WordPiece treats the texts on both sides of a space each by itself", "[properties]") {
  const auto tokenizer = load_tokenizer(kModels / "bert-mlm");
  for (test::Dice dice(4); auto& first : dice.texts(kTexts)) {
    const auto second = dice.text();
    auto expected = tokenizer->pieces(first);
    std::ranges::copy(tokenizer->pieces(second), std::back_inserter(expected));
    CHECK(tokenizer->pieces(first.append(" ").append(second)) == expected);
  }
}

TEST_CASE("SentencePiece's pieces spell a text of plain words", "[properties]") {
  constexpr auto kWords = std::to_array<std::string_view>({"tea", "The", "singing", "3.5", "café", "주전자", "🫖"});
  test::Dice dice(5);
  for (const auto* name : {"unigram.model", "bpe.model"}) {
    const SentencePiece model(fs::path("tests/fixtures/tokenizers") / name);
    for (int number = 0; number < kTexts; ++number) {
      std::string text;
      std::string expected;
      for (const auto word : dice.list(dice.few(), [&] { return dice.one_of(kWords); })) {
        text.append(word).append(dice.few(1), ' ');
        expected.append("▁").append(word);
      }
      std::string spelt;
      for (const auto& piece : model.pieces(text)) spelt += piece;
      CHECK(spelt == expected);
    }
  }
}

TEST_CASE("fairseq's subwords join to the words that were cut", "[properties]") {
  const fs::path folder = "tests/fixtures/fairseq/pl-en";
  const FairseqText text({.source_dictionary = folder / "dict.pl.txt",
                          .target_dictionary = folder / "dict.pl.txt",
                          .bpe_codes = folder / "bpecodes",
                          .moses = false});
  constexpr std::int32_t kUnknown = 3;
  test::Dice dice(6);
  int known = 0;
  for (int number = 0; number < kTexts; ++number) {
    const auto last = static_cast<std::int32_t>(text.target_size()) - 1;
    const auto words = text.decode(dice.list(dice.few(1), [&] { return dice.between(kUnknown + 1, last); }));
    const auto ids = text.encode(words);
    if (std::ranges::count(ids, kUnknown) > 0) continue;
    CHECK(text.decode(ids) == words);
    ++known;
  }
  CHECK(known > kTexts / 10);
}

}  // namespace wisdom::text
