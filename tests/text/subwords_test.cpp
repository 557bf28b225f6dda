#include <tuple>

#include "folders.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::text {
namespace {

const std::string kBpe = R"({
  "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false, "use_regex": true},
  "post_processor": {"type": "RobertaProcessing", "cls": ["a", 0], "sep": ["e", 1]},
  "decoder": {"type": "ByteLevel"},
  "model": {"type": "BPE", "unk_token": null, "dropout": null, "merges": ["a a", ["aa", "aa"]],
    "vocab": {"a": 0, "e": 1, "aa": 2, "aaaa": 3, "\u0120": 4}}})";
const std::string kUnigram = R"({
  "normalizer": {"type": "Sequence", "normalizers": [{"type": "Strip", "strip_left": true},
    {"type": "Replace", "pattern": {"String": "e"}, "content": "a"}]},
  "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "Metaspace", "replacement": "_"}]},
  "decoder": {"type": "Metaspace", "replacement": "_", "prepend_scheme": "always"},
  "model": {"type": "Unigram", "unk_id": 0, "vocab": [["?", 0], ["_", -1], ["a", -2], ["aaaa", -3.5]]}})";
const Files kOlderFiles{{"config.json", R"({"model_type": "gpt2"})"},
                        {"vocab.json", R"({"a": 0, "aa": 1, "aaa": 2})"},
                        {"merges.txt", "#version: 0.2\na a\naa a\n"}};

Files patched(const std::string& sound, const std::string& patch) {
  auto file = Json::parse(sound);
  file.merge_patch(Json::parse(patch));
  return {{"tokenizer.json", file.dump()}};
}

Files older_files_with(Files changed) {
  changed.insert(kOlderFiles.begin(), kOlderFiles.end());
  return changed;
}

}  // namespace

TEST_CASE("every kind of BPE and Unigram folder gives the ids and texts that transformers gives", "[text]") {
  const auto fixture = read_json(kFixtures / "subwords.json", Fault::input);
  check_cases(fixture, [&](const Json& folder) { return files_with(folder, fixture["shared"]); });
}

TEST_CASE("byte-level BPE tells letters and numbers, and decodes broken characters, as transformers does", "[text]") {
  const auto fixture = read_json(kFixtures / "bytes.json", Fault::input);
  const auto tokenizer = load(files_with(fixture["files"], Json::object()));
  for (std::size_t block = 0; block < fixture["starts"].size(); ++block) {
    const auto start = fixture["starts"][block].get<char32_t>();
    std::string text;
    for (auto code = start; code < start + 0x1000; ++code) {
      const auto letter = utf8(code);
      for (const auto* before : {"a", "1", "!"}) text.append(before).append(letter).append("\n");
    }
    INFO("the block from " << fixture["starts"][block].dump());
    CHECK(digest(tokenizer->pieces(text)) == fixture["digests"][block].get<std::uint32_t>());
  }
  for (const auto& row : fixture["broken"]) CHECK(tokenizer->decode(row[0].get<Ids>()) == row[1].get<std::string>());
}

TEST_CASE("merges.txt may have a byte-order mark, CRLF, blank lines and no heading", "[text]") {
  for (const auto* merges : {"\xEF\xBB\xBF#version: 0.2\r\na a\r\naa a\r\n\r\n", "a a\naa a"}) {
    CHECK(load(older_files_with({{"merges.txt", merges}}))->pieces("aaaaa") == Ids{1, 2});
  }
}

TEST_CASE("a very long word is split by BPE and by Unigram", "[text]") {
  const std::string word(400'000, 'a');
  CHECK(load({{"tokenizer.json", kBpe}})->pieces(word) == Ids(word.size() / 4, 3));
  CHECK(load(patched(kUnigram, R"({"pre_tokenizer": null})"))->pieces(word) == Ids(word.size() / 4, 3));
}

TEST_CASE("the options of BPE and Unigram that we lack are refused by name", "[text]") {
  const auto check = [](const std::string& sound, const std::string& patch, const std::string& cause) {
    check_refused(Fault::unsupported, patched(sound, patch), "tokenizer.json", cause);
  };
  check(kBpe, R"({"model": {"dropout": 0.1}})", "dropout");
  check(kBpe, R"({"model": {"end_of_word_suffix": "</w>"}})", "end_of_word_suffix");
  check(kBpe, R"({"model": {"continuing_subword_prefix": "##", "merges": ["a ##a"]}})", "continuing_subword_prefix");
  check(kUnigram, R"({"model": {"unk_id": null}})", "unk_id");
  check(kUnigram, R"({"normalizer": {"normalizers": [{"type": "NFKD"}]}})", "normalizer \"NFKD\"");
  check(kUnigram, R"({"normalizer": {"type": "Replace", "pattern": {"Regex": "a+"}, "content": ""}})", "\"a+\"");
  check(kUnigram, R"({"pre_tokenizer": {"type": "Metaspace", "replacement": "_", "prepend_scheme": "first"}})",
        "\"first\"");
  check(kUnigram, R"({"pre_tokenizer": {"pretokenizers": [{"type": "ByteLevel"}, {"type": "ByteLevel"}]}})", "twice");
}

TEST_CASE("damaged BPE and Unigram files are refused with the file and the cause", "[text]") {
  constexpr auto kFault = Fault::model_files;
  const auto check = [](const std::string& sound, const std::string& patch, const std::string& cause) {
    check_refused(kFault, patched(sound, patch), "tokenizer.json", cause);
  };
  check(kBpe, R"({"model": {"merges": ["a a", "a"]}})", "model.merges.1");
  check(kBpe, R"({"model": {"merges": ["a e"]}})", "lacks the result");
  check(kBpe, R"({"model": {"unk_token": "?"}})", "unknown token");
  check(kUnigram, R"({"model": {"vocab": [["a", "b"]]}})", "model.vocab.0");
  check(kUnigram, R"({"model": {"unk_id": 4}})", "the highest is 3");
  check(kUnigram, R"({"model": {"vocab": [[")" + std::string(257, 'a') + R"(", 0]]}})", "limit of 256 bytes");
  check(kUnigram, R"({"normalizer": {"type": "Precompiled", "precompiled_charsmap": "A A"}})", "base64");
  check(kUnigram, R"({"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAQAAAAA"}})", "cut off");
  check_refused(kFault, older_files_with({{"merges.txt", "a a\na a 7\n"}}), "merges.txt", "line 2");
  check_refused(kFault, older_files_with({{"merges.txt", "a a\n\xC4"}}), "merges.txt", "line 2 is not UTF-8");
  check_refused(kFault, older_files_with({{"merges.txt", ""}}), "merges.txt", "empty");
  check_refused(kFault, older_files_with({{"vocab.json", "[]"}}), "vocab.json", "not an object");
  check_refused(kFault, older_files_with({{"config.json", "{}"}}), "vocab.json", "tokenizer_class");
  check_refused(kFault, {{"vocab.json", "{}"}}, "merges.txt", "No such file");
}

TEST_CASE("a normalizer that multiplies the text at every step is stopped", "[text]") {
  auto file = Json::parse(kUnigram);
  const Json step{{"type", "Replace"}, {"pattern", {{"String", "a"}}}, {"content", std::string(64, 'a')}};
  file["normalizer"]["normalizers"] = std::vector(16, step);
  const auto tokenizer = load({{"tokenizer.json", file.dump()}});
  CHECK_THAT(test::error_of(Fault::model_files, [&] { std::ignore = tokenizer->pieces("a"); }),
             ContainsSubstring("16 times as long"));
}

TEST_CASE("a BPE or Unigram file with a wrong value anywhere is refused or gives ids within its size", "[text]") {
  check_every_wrong_value(Json::parse(kBpe));
  check_every_wrong_value(Json::parse(kUnigram));
}

}  // namespace wisdom::text
