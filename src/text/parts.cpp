#include "parts.hpp"

#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "refusals.hpp"

namespace wisdom::text {
namespace {

template <class Maker>
struct Kind {
  std::string_view type;
  Maker make;
};

// The kind with no type stands for a part that is null.
Normalizer no_normalizer(const Section& /*declared*/) {
  return [](std::string_view text) { return std::string(text); };
}
PreTokenizer no_pre_tokenizer(const Section& /*declared*/) {
  return [](std::string_view text, const WordSink& sink) { sink(text); };
}
Frame no_frame(const Section& /*declared*/) { return plain_frame(); }
Decoder no_decoder(const Section& /*declared*/) {
  return [](Tokens tokens) { return fmt::format("{}", fmt::join(tokens, " ")); };
}

constexpr std::array kNormalizers{
    Kind{"", &no_normalizer},
    Kind{"BertNormalizer", &make_bert_normalizer},
};
constexpr std::array kPreTokenizers{
    Kind{"", &no_pre_tokenizer},
    Kind{"BertPreTokenizer", &make_bert_pre_tokenizer},
};
constexpr std::array kModels{
    Kind{"WordPiece", &make_wordpiece},
};
constexpr std::array kPostProcessors{
    Kind{"", &no_frame},
    Kind{"BertProcessing", &make_bert_frame},
    Kind{"RobertaProcessing", &make_roberta_frame},
    Kind{"TemplateProcessing", &make_template_frame},
};
constexpr std::array kDecoders{
    Kind{"", &no_decoder},
    Kind{"ByteLevel", &make_byte_level_decoder},
    Kind{"WordPiece", &make_wordpiece_decoder},
};

std::string type_of(const Section& part) { return part ? part["type"].text() : ""; }

// Older files leave out the model's type, which then shows in its keys.
std::string type_of_model(const Section& model) {
  if (model["type"]) return type_of(model);
  if (model["merges"]) return "BPE";
  if (model["vocab"].is_list()) return "Unigram";
  return model["max_input_chars_per_word"] ? "WordPiece" : "WordLevel";
}

auto maker(const auto& kinds, const Section& declared, std::string_view key) {
  const auto type = key == "model" ? type_of_model(declared[key]) : type_of(declared[key]);
  const auto kind = std::ranges::find(kinds, type, [](const auto& row) { return row.type; });
  if (kind == kinds.end()) throw unsupported(declared.file(), fmt::format(R"(the {} "{}")", key, type));
  return kind->make;
}

/// Most models never decode, so a decoder that we lack stops only those that do.
Decoder make_decoder(const Section& declared) {
  try {
    return maker(kDecoders, declared, "decoder")(declared["decoder"]);
  } catch (const Error& error) {
    if (error.fault() != Fault::unsupported) throw;
    return [error](Tokens /*tokens*/) -> std::string { throw error; };
  }
}

}  // namespace

Parts make_parts(const Section& declared, Vocabulary vocabulary) {
  return {
      .normalizer = maker(kNormalizers, declared, "normalizer")(declared["normalizer"]),
      .pre_tokenizer = maker(kPreTokenizers, declared, "pre_tokenizer")(declared["pre_tokenizer"]),
      .model = maker(kModels, declared, "model")(declared["model"], std::move(vocabulary)),
      .frame = maker(kPostProcessors, declared, "post_processor")(declared["post_processor"]),
      .decoder = make_decoder(declared),
  };
}

void check_kinds(const Section& declared) {
  // Kiwi's file has this name but a format of its own.
  if (const auto decoder = declared["decoder"]["type"]; decoder && decoder.text() == "Kiwi") {
    throw unsupported(declared.file(), "Kiwi's tokenizer, which needs its morphological analyser,");
  }
  maker(kModels, declared, "model");
  maker(kNormalizers, declared, "normalizer");
  maker(kPreTokenizers, declared, "pre_tokenizer");
  maker(kPostProcessors, declared, "post_processor");
}

}  // namespace wisdom::text
