#include "wisdom/text/fairseq.hpp"

#include <string>
#include <tuple>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using namespace std::string_literals;
using Catch::Matchers::ContainsSubstring;
using text::FairseqText;
using text::Ids;

namespace {

text::FairseqTextOptions with_dictionary(const test::Scratch& folder, const std::string& content) {
  const auto path = folder.write("dict.txt", content);
  return {.source_dictionary = path, .target_dictionary = path};
}

std::string refusal(const text::FairseqTextOptions& options) {
  return test::error_of(Fault::model_files, [&] { std::ignore = FairseqText(options); });
}

}  // namespace

TEST_CASE("a fairseq model's text goes to ids and back as through sacremoses and subword-nmt", "[text]") {
  const auto expected = read_json("tests/fixtures/fairseq_text.json", Fault::input);
  const test::Scratch folder;
  for (const auto& one : expected.at("cases")) {
    auto options = with_dictionary(folder, expected.at("dictionary"));
    options.source_lang = options.target_lang = one.at("language");
    options.moses = one.value("moses", true);
    options.dash_splits = one.value("dash_splits", true);
    options.lowercase = one.value("lowercase", false);
    if (one.contains("prefixes")) options.nonbreaking_prefixes = folder.write("prefixes", one.value("prefixes", ""));
    if (one.contains("codes")) {
      options.bpe_codes = folder.write("codes", expected.at("codes").value(one.value("codes", ""), ""));
    }
    const FairseqText model(options);
    for (std::size_t at = 0; at < expected.at("texts").size(); ++at) {
      const std::string line = expected.at("texts").at(at);
      const Ids ids = one.at("ids").at(at);
      CAPTURE(options.source_lang, one.value("codes", "no codes"), line);
      CHECK(model.encode(line) == ids);
      CHECK(model.decode(ids) == one.at("decoded").at(at).get<std::string>());
    }
  }
}

TEST_CASE("a dictionary starts at id 4, counts its fillers, and spells what it lacks as <unk>", "[text]") {
  const test::Scratch folder;
  auto options = with_dictionary(folder, "a 9\nb 8\na 7 #fairseq:overwrite\nmadeupword0000 0\n");
  options.target_dictionary = folder.write("target.txt", "x 1\n");
  const FairseqText model(options);
  CHECK(model.source_size() == 8);
  CHECK(model.target_size() == 5);
  CHECK(model.encode("b a c") == Ids{5, 6, 3, 2});
  CHECK(model.decode(Ids{0, 4, 3, 1, 5, -1, 2}) == "x <unk> <pad> <unk> <unk>");
  options.target_dictionary = options.source_dictionary;
  CHECK(FairseqText(options).decode(Ids{4, 6}) == "a a");
}

TEST_CASE("dictionaries, codes and prefixes read the same however an editor saved them", "[text]") {
  const test::Scratch folder;
  auto options = with_dictionary(folder,
                                 "\xEF\xBB\xBF"
                                 "ab 2\r\n\r\nab@@ 1 \r\n. 1\r\nA 1");
  options.bpe_codes = folder.write("codes", "\xEF\xBB\xBF#version: 0.2\r\na b</w> \r\n\r\na b");
  options.nonbreaking_prefixes = folder.write("prefixes",
                                              "\xEF\xBB\xBF"
                                              "ab \r\n");
  CHECK(FairseqText(options).encode("ab. A ab A.") == Ids{5, 6, 7, 4, 7, 6, 2});
}

TEST_CASE("a file that is no dictionary, codes or prefixes is refused with its line", "[text]") {
  const test::Scratch folder;
  const auto dictionary = [&](const std::string& content) { return refusal(with_dictionary(folder, content)); };
  CHECK_THAT(dictionary("a 1\nb\n"), ContainsSubstring("dict.txt") && ContainsSubstring("line 2, \"b\", is not"));
  CHECK_THAT(dictionary("a\t1\n"), ContainsSubstring("one space and a count"));
  CHECK_THAT(dictionary("a b 1\n"), ContainsSubstring("one space and a count"));
  CHECK_THAT(dictionary("a 1\n<unk> 1\n"), ContainsSubstring("repeats a token"));
  CHECK_THAT(dictionary("a 1\ncaf\xe9 1\n"), ContainsSubstring("line 2 is not UTF-8"));
  CHECK_THAT(dictionary("\n"), ContainsSubstring("empty"));
  CHECK_THAT(dictionary(std::string(2000, 'a') + " 1"), ContainsSubstring("over the limit"));

  auto options = with_dictionary(folder, "a 1\n");
  const auto codes = [&](const std::string& content) {
    options.bpe_codes = folder.write("codes", content);
    return refusal(options);
  };
  CHECK_THAT(codes("#version: 0.3\na b\n"), ContainsSubstring("version other than"));
  CHECK_THAT(codes("#version: 0.2\n"), ContainsSubstring("no codes"));
  CHECK_THAT(codes("a b\na b c\n"), ContainsSubstring("line 2") && ContainsSubstring("--bpe-codes"));
  CHECK_THAT(codes("a b 3\na b\n"), ContainsSubstring("two symbols and a count"));
  options.nonbreaking_prefixes = folder.write("prefixes", "M\0r\0"s);
  CHECK_THAT(refusal(options), ContainsSubstring("--nonbreaking-prefixes") && ContainsSubstring("not UTF-8"));
}

TEST_CASE("prefixes that aren't built in, and codes that end no word, draw a warning", "[text]") {
  const test::Scratch folder;
  auto options = with_dictionary(folder, "a 1\n");
  for (const char* language : {"en", "pl", "ko"}) {
    options.source_lang = language;
    CHECK(FairseqText(options).warnings().empty());
  }
  options.source_lang = "de";
  CHECK_THAT(FairseqText(options).warnings().at(0), ContainsSubstring("--nonbreaking-prefixes"));
  options.nonbreaking_prefixes = folder.write("prefixes", "bzw\n");
  CHECK(FairseqText(options).warnings().empty());
  options.bpe_codes = options.source_dictionary;
  CHECK_THAT(FairseqText(options).warnings().at(0), ContainsSubstring("--bpe-codes"));
}
