#include "wisdom/text/tokenizer.hpp"

#include <sstream>
#include <tuple>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "folders.hpp"
#include "support/scratch.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::text {
namespace {

const std::string kVocabulary = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\ntea\n##pot\n";
const std::string kTokenizerJson = R"({
  "added_tokens": [{"id": 3, "content": "<m>", "lstrip": true, "single_word": true}],
  "normalizer": {"type": "BertNormalizer"},
  "pre_tokenizer": {"type": "BertPreTokenizer"},
  "post_processor": {"type": "TemplateProcessing", "special_tokens": {"[CLS]": {"ids": [1]}},
    "single": [{"SpecialToken": {"id": "[CLS]", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]},
  "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
    "max_input_chars_per_word": 100, "vocab": {"[UNK]": 0, "[CLS]": 1, "tea": 2}}})";

void check_config_refused(Fault fault, const std::string& config, const std::string& cause) {
  check_refused(fault, {{"vocab.txt", kVocabulary}, {"tokenizer_config.json", config}}, "tokenizer_config.json", cause);
}

void check_patch_refused(Fault fault, const std::string& patch, const std::string& cause) {
  auto patched = Json::parse(kTokenizerJson);
  patched.merge_patch(Json::parse(patch));
  check_refused(fault, {{"tokenizer.json", patched.dump()}}, "tokenizer.json", cause);
}

/// The fixture stores one vocabulary for all its folders.
Files files_of(const Json& fixture) {
  Files files{{"vocab.txt", read_file(kFixtures / "vocab.txt", Fault::input)}};
  for (const auto& [name, value] : fixture.items()) {
    auto content = value;
    if (name == "tokenizer.json") {
      std::istringstream lines(files["vocab.txt"]);
      int id = 0;
      for (std::string token; std::getline(lines, token);) content["model"]["vocab"][token] = id++;
    }
    files[name] = content.dump();
  }
  return files;
}

}  // namespace

TEST_CASE("every kind of folder gives the ids that transformers gives", "[text]") {
  const auto fixture = read_json(kFixtures / "cases.json", Fault::input);
  check_cases(fixture, files_of);
}

TEST_CASE("every assigned code point is treated as transformers treats it", "[text]") {
  const auto fixture = read_json(kFixtures / "unicode.json", Fault::input);
  std::string vocabulary = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nzz\n";
  std::vector<std::string> texts;
  for (const auto start : fixture["starts"].get<std::vector<std::uint32_t>>()) {
    auto& text = texts.emplace_back();
    for (char32_t code = start; code < start + 0x1000; ++code) {
      if (code >= 0xD800 && code < 0xE000) continue;
      const auto letter = utf8(code);
      if (code > ' ') vocabulary.append(letter).append("\n##").append(letter).append("\n");
      text.append("a").append(letter).append("b a\U0001D16D").append(letter).append("\U0001D165 zz");
      text.append(letter).append(" ");
    }
  }
  for (const auto& expected : fixture["configs"]) {
    const auto tokenizer = load({{"vocab.txt", vocabulary}, {"tokenizer_config.json", expected["config"].dump()}});
    for (std::size_t block = 0; block < texts.size(); ++block) {
      INFO(expected["config"].dump() << ", the block from " << fixture["starts"][block].dump());
      CHECK(digest(tokenizer->pieces(texts[block])) == expected["digests"][block].get<std::uint32_t>());
    }
  }
}

TEST_CASE("a byte-order mark, CRLF and a missing last newline change nothing", "[text]") {
  const auto tokenizer = load({{"vocab.txt", "\xEF\xBB\xBF[PAD]\r\n[UNK]\r\n[CLS]\r\n[SEP]\r\n[MASK]\r\ntea \r\n##pot"},
                               {"tokenizer_config.json", "\xEF\xBB\xBF{}"}});
  CHECK(tokenizer->encode("Teapot [PAD]", 9).ids == Ids{2, 5, 6, 0, 3});
  CHECK(tokenizer->size() == 7);
  CHECK(tokenizer->special().unknown == 1);
  CHECK(tokenizer->source().filename() == "vocab.txt");
  CHECK(load({{"tokenizer.json", "\xEF\xBB\xBF" + kTokenizerJson}})->encode("tea", 9).ids == Ids{1, 2});
}

TEST_CASE("blank lines count, and a repeated token takes its last id", "[text]") {
  const auto tokenizer = load({{"vocab.txt", kVocabulary + "\ntea\n"}});
  CHECK(tokenizer->pieces("teapot") == Ids{8, 6});
  CHECK(tokenizer->size() == 9);
  CHECK(tokenizer->token(6) == "##pot");
  for (const auto unused : {-1, 5, 7, 9}) CHECK(tokenizer->token(unused).empty());
}

TEST_CASE("an encoding says how many tokens were cut", "[text]") {
  const auto tokenizer = load({{"vocab.txt", kVocabulary}});
  CHECK(tokenizer->encode("teapot tea", 5).cut_tokens == 0);
  CHECK(tokenizer->encode("teapot tea", 4).cut_tokens == 1);
  CHECK(tokenizer->encode("teapot tea", 2).ids == Ids{2, 3});
  CHECK_THAT(test::error_of(Fault::input, [&] { std::ignore = tokenizer->encode("tea", 1); }),
             ContainsSubstring("2 special tokens"));
}

TEST_CASE("a pair says how many tokens were cut from both texts", "[text]") {
  const auto tokenizer = load({{"vocab.txt", kVocabulary}});
  CHECK(tokenizer->encode_pair("teapot tea", "teapot", 8).cut_tokens == 0);
  CHECK(tokenizer->encode_pair("teapot tea", "teapot", 5).cut_tokens == 3);
  CHECK_THAT(test::error_of(Fault::input, [&] { std::ignore = tokenizer->encode_pair("tea", "tea", 2); }),
             ContainsSubstring("3 special tokens"));
}

TEST_CASE("a decoder or a pair's template that we lack is refused only when it is used", "[text]") {
  auto file = Json::parse(kTokenizerJson);
  file["decoder"]["type"] = "CTC";
  for (const auto& [second, cause] : {std::pair("A", "exactly once"), std::pair("B", "0s and then 1s")}) {
    file["post_processor"]["pair"][0]["Sequence"] = {{"id", "A"}, {"type_id", 1}};
    file["post_processor"]["pair"][1]["Sequence"] = {{"id", second}, {"type_id", 0}};
    const auto tokenizer = load(
        {{"tokenizer.json", file.dump()}, {"tokenizer_config.json", R"({"model_input_names": ["token_type_ids"]})"}});
    CHECK(tokenizer->encode("tea", 9).ids == Ids{1, 2});
    CHECK_THAT(test::error_of(Fault::unsupported, [&] { std::ignore = tokenizer->encode_pair("tea", "tea", 9); }),
               ContainsSubstring(cause));
    CHECK_THAT(test::error_of(Fault::unsupported, [&] { std::ignore = tokenizer->decode(Ids{2}); }),
               ContainsSubstring("decoder \"CTC\""));
  }
}

TEST_CASE("text that isn't UTF-8 is refused with its position", "[text]") {
  const auto tokenizer = load({{"vocab.txt", kVocabulary}});
  for (const auto* text : {"tea\xFF", "tea\xEC\xA3", "tea\xC0\x80", "tea\xED\xA0\x80", "tea\x80"}) {
    CHECK_THAT(test::error_of(Fault::input, [&] { std::ignore = tokenizer->pieces(text); }),
               ContainsSubstring("byte 4"));
  }
}

TEST_CASE("a megabyte of one word, of spaces or of brackets is tokenized", "[text]") {
  const auto tokenizer =
      load({{"vocab.txt", kVocabulary},
            {"tokenizer_config.json", R"({"added_tokens_decoder": {"7": {"content": " ", "rstrip": true}}})"}});
  constexpr std::size_t kSize = 1'000'000;
  CHECK(tokenizer->pieces(std::string(kSize, 'a')) == Ids{1});
  CHECK(tokenizer->pieces(std::string(kSize, ' ')).size() == kSize);
  CHECK(tokenizer->pieces(std::string(kSize, '[')).size() == kSize);
}

TEST_CASE("what we don't implement is refused by name", "[text]") {
  constexpr auto kFault = Fault::unsupported;
  check_patch_refused(kFault, R"({"model": {"type": null, "max_input_chars_per_word": null}})", "model \"WordLevel\"");
  check_patch_refused(kFault, R"({"normalizer": {"type": "NFKC"}})", "normalizer \"NFKC\"");
  check_patch_refused(kFault, R"({"pre_tokenizer": {"type": "Punctuation"}})", "pre_tokenizer \"Punctuation\"");
  check_patch_refused(kFault, R"({"post_processor": {"type": "Own"}})", "post_processor \"Own\"");
  check_patch_refused(kFault, R"({"post_processor": {"single": []}})", "exactly once");
  check_patch_refused(kFault, R"({"post_processor": {"single": [{"Sequence": {"id": "A", "type_id": 1}}]}})",
                      "type_id");
  check_patch_refused(kFault, R"({"decoder": {"type": "Kiwi"}, "model": {"type": null, "vocab": []}})", "Kiwi");
  check_patch_refused(kFault, R"({"added_tokens": [{"id": 3, "content": "\u200b"}]})", "leaves nothing");
  check_config_refused(kFault, R"({"tokenizer_class": "BertJapaneseTokenizer"})", "BertJapaneseTokenizer");
  check_config_refused(kFault, R"({"do_basic_tokenize": false})", "do_basic_tokenize");
  check_config_refused(kFault, R"({"split_special_tokens": true})", "split_special_tokens");
  check_config_refused(kFault, R"({"auto_map": {"AutoTokenizer": ["own.Tokenizer", null]}})", "auto_map");
  const auto beside_vocabulary = [](const std::string& name, const std::string& content) {
    return Files{{"vocab.txt", kVocabulary}, {name, content}};
  };
  check_refused(kFault, beside_vocabulary("config.json", R"({"model_type": "xlnet"})"), "config.json", "xlnet");
  check_refused(kFault, beside_vocabulary("config.json", R"({"model_type": "bert", "tokenizer_class": "KoBert"})"),
                "config.json", "KoBert");
  check_refused(kFault, beside_vocabulary("tokenizer_config.json", R"({"b_token": "<b>", "a_token": "<a>"})"),
                "vocab.txt", "several special tokens");
  check_refused(kFault, beside_vocabulary("config.json", R"({"model_type": "roberta"})"), "vocab.txt", "made for BPE");
  check_refused(kFault, {{"spiece.model", ""}}, "spiece.model", "SentencePiece");
}

TEST_CASE("missing and damaged files are refused with the file and the cause", "[text]") {
  constexpr auto kFault = Fault::model_files;
  check_refused(kFault, {}, "tokenizer.json, vocab.txt or vocab.json", "--tokenizer or --base-model");
  check_refused(kFault, {{"vocab.txt", ""}}, "vocab.txt", "empty");
  check_refused(kFault, {{"vocab.txt", "tea\n"}}, "vocab.txt", "unknown token \"[UNK]\"");
  check_refused(kFault, {{"vocab.txt", kVocabulary + "caf\xE9\n"}}, "vocab.txt", "line 8 is not UTF-8");
  check_refused(kFault, {{"vocab.txt", std::string(1025, 'a')}}, "vocab.txt", "limit of 1024 bytes");
  check_refused(kFault, {{"vocab.txt", std::string(4'000'001, '\n')}}, "vocab.txt", "limit of 4000000 tokens");
  for (const auto* name : {"vocab.txt", "tokenizer.json", "tokenizer_config.json"}) {
    check_refused(kFault, {{name, "version https://git-lfs.github.com/spec/v1\n"}}, name, "Git LFS");
  }
  check_refused(kFault, {{"tokenizer.json", ""}}, "tokenizer.json", "empty");
  check_refused(kFault, {{"tokenizer.json", kTokenizerJson.substr(0, 200)}}, "tokenizer.json", "cut off");
  check_refused(kFault, {{"tokenizer.json", "{\"\xE9\": 1}"}}, "tokenizer.json", "UTF-8");
  check_refused(kFault, {{"tokenizer.json", std::string(5000, '[')}}, "tokenizer.json", "levels deep");
  check_refused(kFault, {{"tokenizer.json", "[]"}}, "tokenizer.json", "\"model\"");
  for (const std::string id : {"-1", "2.5", "4000000000", "\"2\""}) {
    check_patch_refused(kFault, R"({"model": {"vocab": {"tea": )" + id + "}}}", "\"tea\" has the id " + id);
  }
  check_patch_refused(kFault, R"({"added_tokens": [{"id": 4000000000}]})", "added_tokens.0");
  check_patch_refused(kFault, R"({"post_processor": {"special_tokens": {"[CLS]": {"ids": [9]}}}})", "the id 9");
  check_refused(kFault, {{"vocab.txt", kVocabulary}, {"added_tokens.json", R"({"a": 7, "b": 7})"}}, "added_tokens.json",
                "b has the id of another token");
  check_config_refused(kFault, "[]", "not an object");
  check_config_refused(kFault, R"({"do_lower_case": "no"})", "do_lower_case is not true or false");
  check_config_refused(kFault, R"({"truncation_side": "middle"})", "truncation_side");
  check_config_refused(kFault, R"({"added_tokens_decoder": {"x": {"content": "a"}}})", "added_tokens_decoder.x");
  check_config_refused(kFault, R"({"tokenizer_class": "TokenizersBackend"})", "needs tokenizer.json");
}

TEST_CASE("a dangling link is not taken for an absent config", "[text]") {
  const test::Scratch folder;
  folder.write("vocab.txt", kVocabulary);
  fs::create_symlink("gone", folder / "tokenizer_config.json");
  CHECK_THAT(test::error_of(Fault::model_files, [&] { std::ignore = load_tokenizer(folder.path()); }),
             ContainsSubstring("tokenizer_config.json"));
}

TEST_CASE("a tokenizer.json with a wrong value anywhere is refused or gives ids within its size", "[text]") {
  check_every_wrong_value(Json::parse(kTokenizerJson));
}

}  // namespace wisdom::text
