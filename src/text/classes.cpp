#include "classes.hpp"

#include <algorithm>

#include "pipeline.hpp"
#include "refusals.hpp"
#include "token_list.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::text {
namespace {

// transformers writes 1e30 for "no limit", and other tools the largest integer that they have.
constexpr double kNoRealLength = 1e9;

Truncation read_truncation(const Section& config, const Section& declared) {
  Truncation truncation;
  if (const auto length = config[config.has("model_max_length") ? "model_max_length" : "max_len"]) {
    const auto value = length.number();
    if (value >= 1 && value < kNoRealLength) truncation.max_length = static_cast<std::size_t>(value);
  }
  // Of the stored truncation, transformers keeps the side alone.
  if (const auto side = config["truncation_side"] ? config["truncation_side"] : declared["truncation"]["direction"]) {
    const auto name = side.text();
    if (name == "left" || name == "Left") {
      truncation.side = Side::left;
    } else if (name != "right" && name != "Right") {
      throw side.damaged("is neither left nor right");
    }
  }
  return truncation;
}

SpecialIds special_ids(const TokenList& list, const std::vector<AddedToken>& added, const Model& model) {
  const auto id_of = [&](const std::string& role) -> std::optional<std::int32_t> {
    const auto token = std::ranges::find(added, list.role(role).value_or(""), &AddedToken::content);
    return token != added.end() ? std::optional(token->id) : std::nullopt;
  };
  return {model.unknown(), id_of("pad_token"), id_of("cls_token"), id_of("sep_token"), id_of("mask_token")};
}

/// transformers passes segments on only to a model whose inputs it lists with `token_type_ids`.
bool gives_segments(const Section& config, bool by_default) {
  if (!config["model_input_names"]) return by_default;
  return std::ranges::any_of(config["model_input_names"].items(),
                             [](const Section& name) { return name.text() == "token_type_ids"; });
}

void drop_segments(Frame& frame) {
  for (auto& slot : frame.pair) slot.segment = 0;
}

void clean_up_if_asked(const Section& config, Decoder& decoder) {
  if (!config["clean_up_tokenization_spaces"].flag_or(false)) return;
  decoder = [decode = decoder](Tokens tokens) { return clean_up_spaces(decode(tokens)); };
}

Section bert_parts(const Section& config, const std::string& unknown) {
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
  return {std::move(parts), config.file()};
}

}  // namespace

std::unique_ptr<Tokenizer> make_bert_tokenizer(const Section& config, TokenizerFile file) {
  if (!config["do_basic_tokenize"].flag_or(true)) throw unsupported(config.file(), "turning do_basic_tokenize off");
  const TokenList list({.config = config,
                        .stored = file.declared["added_tokens"],
                        .keep_stored = false,
                        .fallback_roles = {{"unk_token", "[UNK]"},
                                           {"sep_token", "[SEP]"},
                                           {"pad_token", "[PAD]"},
                                           {"cls_token", "[CLS]"},
                                           {"mask_token", "[MASK]"}}});
  for (const auto* role : {"unk_token", "cls_token", "sep_token"}) {
    if (!list.role(role).value_or("").empty()) continue;
    throw damaged(config.file().parent_path(), fmt::format("{} is set to nothing, but BERT needs one", role));
  }
  auto parts = make_parts(bert_parts(config, *list.role("unk_token")), std::move(file.vocabulary));
  const auto added = list.numbered(parts.model->vocabulary());
  const auto special = special_ids(list, added, *parts.model);
  parts.frame = bert_frame(*special.start, *special.separator);
  const bool distilled = config["tokenizer_class"] && config["tokenizer_class"].text().starts_with("DistilBert");
  if (!gives_segments(config, !distilled)) drop_segments(parts.frame);
  clean_up_if_asked(config, parts.decoder);
  return make_pipeline(std::move(parts), added, special, read_truncation(config, file.declared));
}

std::unique_ptr<Tokenizer> make_declared_tokenizer(const Section& config, TokenizerFile file) {
  if (!file.declared) throw damaged(config.file(), "its tokenizer class needs tokenizer.json, which is missing");
  TokenSources sources{.config = config, .stored = file.declared["added_tokens"], .keep_stored = true};
  if (const auto padding = file.declared["padding"]["pad_token"]) sources.fallback_roles["pad_token"] = padding.text();
  const TokenList list(sources);
  auto parts = make_parts(file.declared, std::move(file.vocabulary));
  if (!gives_segments(config, false)) drop_segments(parts.frame);
  clean_up_if_asked(config, parts.decoder);
  const auto added = list.numbered(parts.model->vocabulary());
  const auto special = special_ids(list, added, *parts.model);
  return make_pipeline(std::move(parts), added, special, read_truncation(config, file.declared));
}

}  // namespace wisdom::text
