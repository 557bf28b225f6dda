#include "class_parts.hpp"

#include "parts.hpp"

namespace wisdom::text {
namespace {

constexpr std::string_view kQwen2Pattern = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}|)"
                                           R"( ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

}  // namespace

Json bert_parts(const Section& config, const std::string& unknown) {
  const bool lower_case = config["do_lower_case"].flag_or(true);
  Json parts;
  parts["normalizer"] = {{"type", "BertNormalizer"},
                         {"lowercase", lower_case},
                         {"strip_accents", config["strip_accents"].flag_or(lower_case)},
                         {"handle_chinese_chars", config["tokenize_chinese_chars"].flag_or(true)}};
  parts["pre_tokenizer"]["type"] = "BertPreTokenizer";
  parts["model"] = {{"type", "WordPiece"},
                    {"unk_token", unknown},
                    {"continuing_subword_prefix", "##"},
                    {"max_input_chars_per_word", 100U}};
  parts["decoder"] = {{"type", "WordPiece"}, {"prefix", "##"}};
  return parts;
}

Json byte_level_parts(const Section& config) {
  Json parts;
  parts["pre_tokenizer"] = {{"type", "ByteLevel"}, {"add_prefix_space", config["add_prefix_space"].flag_or(false)}};
  parts["model"]["type"] = "BPE";
  parts["decoder"]["type"] = "ByteLevel";
  return parts;
}

Json llama_parts(const Section& config) {
  const bool prefix = config["add_prefix_space"].flag_or(true);
  const auto* const scheme = config["legacy"].flag_or(false) ? "always" : "first";
  Json parts;
  parts["pre_tokenizer"] = {{"type", "Metaspace"},
                            {"replacement", "\u2581"},
                            {"prepend_scheme", prefix ? scheme : "never"},
                            {"split", false}};
  parts["model"] = {{"type", "BPE"}, {"byte_fallback", true}};
  parts["decoder"]["type"] = "Sequence";
  auto& steps = parts["decoder"]["decoders"];
  steps.push_back(Json{{"type", "Replace"}, {"pattern", {{"String", "\u2581"}}}, {"content", " "}});
  steps.push_back(Json{{"type", "ByteFallback"}});
  steps.push_back(Json{{"type", "Fuse"}});
  if (prefix) steps.push_back(Json{{"type", "Strip"}, {"content", " "}, {"start", 1U}, {"stop", 0U}});
  return parts;
}

Json qwen2_parts(const Section& config) {
  auto parts = byte_level_parts(config);
  parts["normalizer"]["type"] = "NFC";
  auto bytes = parts["pre_tokenizer"];
  bytes["use_regex"] = false;
  const Json words{{"type", "Split"}, {"pattern", {{"Regex", kQwen2Pattern}}}, {"behavior", "Isolated"}};
  parts["pre_tokenizer"] = {{"type", "Sequence"}, {"pretokenizers", Json::array({words, bytes})}};
  return parts;
}

Json xlm_roberta_parts(const Section& config, const Section& declared) {
  Json parts;
  // transformers doesn't look into a Sequence within a Sequence.
  const auto stored = declared["normalizer"];
  for (const auto& step : stored["normalizers"] ? stored["normalizers"].items() : steps_of(stored, "normalizers")) {
    if (step["type"].text() != "Precompiled") continue;
    parts["normalizer"] = {{"type", "Precompiled"}, {"precompiled_charsmap", step["precompiled_charsmap"].text()}};
    break;
  }
  parts["decoder"] = {
      {"type", "Metaspace"}, {"replacement", "\u2581"}, {"add_prefix_space", config["add_prefix_space"].flag_or(true)}};
  parts["pre_tokenizer"] = {{"type", "Sequence"},
                            {"pretokenizers", Json::array({Json{{"type", "WhitespaceSplit"}}, parts["decoder"]})}};
  parts["model"] = {{"type", "Unigram"}, {"unk_id", 3U}};
  return parts;
}

}  // namespace wisdom::text
