#include <tuple>

#include "folders.hpp"
#include "wisdom/core/json.hpp"

// The tokenizers of Llama, Mistral, Qwen and ModernBERT.
namespace wisdom::text {
namespace {

const std::string kSplitAndFallback = R"({
  "normalizer": {"type": "Sequence", "normalizers": [{"type": "NFC"}, {"type": "Prepend", "prepend": " "}]},
  "pre_tokenizer": {"type": "Split", "pattern": {"Regex": "\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+"}, "behavior": "Isolated"},
  "decoder": {"type": "Sequence", "decoders": [{"type": "ByteFallback"},
    {"type": "Strip", "content": " ", "start": 1, "stop": 1}]},
  "model": {"type": "BPE", "byte_fallback": true, "merges": [], "vocab": {" ": 0, "a": 1, "<0x65>": 2}}})";

Files splitting_by(const std::string& pattern, const std::string& behavior = "Isolated") {
  auto file = Json::parse(kSplitAndFallback);
  file["pre_tokenizer"]["pattern"]["Regex"] = pattern;
  file["pre_tokenizer"]["behavior"] = behavior;
  return {{"tokenizer.json", file.dump()}};
}

}  // namespace

TEST_CASE("folders shaped like those of language models give the ids and texts that transformers gives", "[text]") {
  const auto fixture = read_json(kFixtures / "llm.json", Fault::input);
  check_cases(fixture, [&](const Json& folder) { return files_with(folder, fixture["shared"]); });
}

TEST_CASE("fallback bytes that form no character are decoded as transformers decodes them", "[text]") {
  const auto fixture = read_json(kFixtures / "llm.json", Fault::input);
  const auto tokenizer = load(files_with(fixture["broken"]["files"], fixture["shared"]));
  for (const auto& row : fixture["broken"]["rows"]) {
    CHECK(tokenizer->decode(row[0].get<Ids>()) == row[1].get<std::string>());
  }
}

TEST_CASE("a pattern that Oniguruma and PCRE2 might read differently is refused", "[text]") {
  for (const auto* pattern : {R"(\w+)", R"(\h)", R"(\p{Han})", "a$", "^a", "a{1,2}+", "a{,2}", "[a[b]]", "[a&&b]",
                              "(?i:ss)", "(?i)a", "(a|b)+", "[a", "a\\"}) {
    check_refused(Fault::unsupported, splitting_by(pattern), "tokenizer.json", "a pattern with the syntax at");
  }
  check_refused(Fault::unsupported, splitting_by("a*"), "tokenizer.json", "empty text");
  check_refused(Fault::unsupported, splitting_by("(a"), "tokenizer.json", "parenthesis");
  check_refused(Fault::unsupported, splitting_by("a", "Contiguous"), "tokenizer.json", "\"Contiguous\"");
}

TEST_CASE("a pattern splits a very long run of spaces", "[text]") {
  const std::string spaces(300'000, ' ');
  CHECK(load({{"tokenizer.json", kSplitAndFallback}})->pieces(spaces + "a").size() == spaces.size() + 2);
}

TEST_CASE("a pattern that backtracks without end is refused instead of splitting elsewhere", "[text]") {
  const auto tokenizer = load(splitting_by("a+a+a+a+a+a+a+a+(?!a)(?=a)"));
  CHECK_THAT(test::error_of(Fault::unsupported, [&] { std::ignore = tokenizer->pieces(std::string(200, 'a')); }),
             ContainsSubstring("limit"));
}

TEST_CASE("settings under which transformers may build another tokenizer are refused", "[text]") {
  const auto with = [](const std::string& type, const std::string& config) {
    return Files{{"tokenizer.json", kSplitAndFallback},
                 {"config.json", Json{{"model_type", type}}.dump()},
                 {"tokenizer_config.json", config}};
  };
  check_refused(Fault::unsupported, with("phi3", R"({"tokenizer_class": "LlamaTokenizer"})"), "config.json", "phi3");
  check_refused(Fault::unsupported, with("mistral", R"({"fix_mistral_regex": true})"), "tokenizer_config.json",
                "fix_mistral_regex");
}

TEST_CASE("a file with a pattern and a wrong value anywhere is refused or gives ids within its size", "[text]") {
  check_every_wrong_value(Json::parse(kSplitAndFallback));
}

}  // namespace wisdom::text
