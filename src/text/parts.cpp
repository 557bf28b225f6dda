#include "parts.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <set>

#include <fmt/ranges.h>

#include "refusals.hpp"

namespace wisdom::text {
namespace {

constexpr std::size_t kMaxSteps = 16;
/// Unicode's greatest expansion is by 11, but each step of a `Sequence` could multiply the last one's.
constexpr std::size_t kMaxGrowth = 16;

template <class Maker>
struct PartType {
  std::string_view type;
  Maker make;
};

constexpr std::array kNormalizers{
    PartType{"BertNormalizer", &make_bert_normalizer},
    PartType{"Lowercase", &make_lowercase},
    PartType{"NFC", &make_nfc},
    PartType{"Precompiled", &make_precompiled},
    PartType{"Prepend", &make_prepend},
    PartType{"Replace", &make_replace},
    PartType{"Strip", &make_strip},
};
constexpr std::array kPreTokenizers{
    PartType{"BertPreTokenizer", &make_bert_pre_tokenizer},
    PartType{"ByteLevel", &make_byte_level},
    PartType{"Digits", &make_digits},
    PartType{"Metaspace", &make_metaspace},
    PartType{"Split", &make_split},
    PartType{"WhitespaceSplit", &make_whitespace_split},
};
constexpr std::array kModels{
    PartType{"BPE", &make_bpe},
    PartType{"Unigram", &make_unigram},
    PartType{"WordPiece", &make_wordpiece},
};
constexpr std::array kPostProcessors{
    PartType{"BertProcessing", &make_bert_frame},
    PartType{"RobertaProcessing", &make_roberta_frame},
    PartType{"TemplateProcessing", &make_template_frame},
};
constexpr std::array kDecoders{
    PartType{"ByteLevel", &make_byte_level_decoder},
    PartType{"Metaspace", &make_metaspace_decoder},
    PartType{"WordPiece", &make_wordpiece_decoder},
};
constexpr std::array kDecoderSteps{
    PartType{"ByteFallback", &make_byte_fallback_step},
    PartType{"Fuse", &make_fuse_step},
    PartType{"Replace", &make_replace_step},
    PartType{"Strip", &make_strip_step},
};

auto maker(const auto& kinds, std::string_view part, std::string_view type, const fs::path& file) {
  const auto kind = std::ranges::find(kinds, type, [](const auto& row) { return row.type; });
  if (kind == kinds.end()) throw unsupported(file, fmt::format(R"(the {} "{}")", part, type));
  return kind->make;
}

auto maker(const auto& kinds, std::string_view part, const Section& step) {
  return maker(kinds, part, step["type"].text(), step.file());
}

Normalizer make_normalizer(const Section& declared) {
  std::vector<Normalizer> steps;
  for (const auto& step : steps_of(declared["normalizer"], "normalizers")) {
    steps.push_back(maker(kNormalizers, "normalizer", step)(step));
  }
  if (steps.size() == 1) return std::move(steps.front());
  return [all = std::move(steps), file = declared.file()](std::string_view text) {
    std::string result(text);
    for (const auto& step : all) {
      result = step(result);
      if (result.size() <= (kMaxGrowth * text.size()) + kMaxRuleBytes) continue;
      throw damaged(file, fmt::format("its normalizer makes a text over {} times as long", kMaxGrowth));
    }
    return result;
  };
}

PreTokenizer make_pre_tokenizer(const Section& declared) {
  PreTokenizer whole;
  std::set<std::string> types;
  for (const auto& step : steps_of(declared["pre_tokenizer"], "pretokenizers")) {
    auto last = maker(kPreTokenizers, "pre_tokenizer", step)(step);
    // Each ByteLevel could double the text.
    if (const auto type = step["type"].text(); type != "Split" && !types.insert(type).second) {
      throw unsupported(declared.file(), fmt::format("a Sequence with {} twice", type));
    }
    whole = !whole ? last : [first = whole, last](std::string_view text, const WordSink& sink) {
      first(text, [&](std::string_view word) { last(word, sink); });
    };
  }
  return whole ? whole : [](std::string_view text, const WordSink& sink) { sink(text); };
}

Decoder make_decoder_of_steps(const Section& declared) {
  std::vector<DecoderStep> steps;
  std::set<std::string> types;
  for (const auto& step : steps_of(declared, "decoders")) {
    steps.push_back(maker(kDecoderSteps, "decoder", step)(step));
    // Each Replace could multiply the text.
    if (const auto type = step["type"].text(); !types.insert(type).second) {
      throw unsupported(declared.file(), fmt::format("a Sequence of decoders with {} twice", type));
    }
  }
  return [all = std::move(steps)](Tokens given) {
    std::vector<std::string> tokens(given.begin(), given.end());
    for (const auto& step : all) step(tokens);
    return fmt::format("{}", fmt::join(tokens, ""));
  };
}

/// Most models never decode, so a decoder that we lack stops only those that do.
Decoder make_decoder(const Section& declared) try {
  const auto step = declared["decoder"];
  if (!step) return [](Tokens tokens) { return fmt::format("{}", fmt::join(tokens, " ")); };
  if (std::ranges::any_of(kDecoders, [&](const auto& kind) { return kind.type == step["type"].text(); })) {
    return maker(kDecoders, "decoder", step)(step);
  }
  return make_decoder_of_steps(step);
} catch (const Error& error) {
  if (error.fault() != Fault::unsupported) throw;
  return [refusal = std::current_exception()](Tokens /*tokens*/) -> std::string { std::rethrow_exception(refusal); };
}

}  // namespace

std::vector<Section> steps_of(const Section& part, std::string_view key) {
  if (!part) return {};
  if (part["type"].text() != "Sequence") return {part};
  std::vector<Section> steps;
  for (const auto& item : part[key].items()) {
    const auto inner = steps_of(item, key);
    steps.insert(steps.end(), inner.begin(), inner.end());
    if (steps.size() > kMaxSteps) throw part.damaged(fmt::format("has over the limit of {} steps", kMaxSteps));
  }
  return steps;
}

Frame make_frame(const Section& declared) {
  auto steps = steps_of(declared["post_processor"], "processors");
  // That one changes only offsets.
  std::erase_if(steps, [](const Section& step) { return step["type"].text() == "ByteLevel"; });
  if (steps.size() > 1) throw unsupported(declared.file(), "a Sequence of post_processors that each add tokens");
  return steps.empty() ? plain_frame() : maker(kPostProcessors, "post_processor", steps.front())(steps.front());
}

Parts make_parts(const Section& declared, std::string_view model, Tables tables) {
  const auto pre_tokenizer = make_pre_tokenizer(declared);
  return {
      .normalizer = make_normalizer(declared),
      .pre_tokenizer = pre_tokenizer,
      .opening_pre_tokenizer = make_opening_pre_tokenizer(declared, pre_tokenizer),
      .model = maker(kModels, "model", model, declared.file())(declared["model"], std::move(tables)),
      .frame = make_frame(declared),
      .decoder = make_decoder(declared),
  };
}

void check_kinds(const TokenizerFile& file) {
  const auto& declared = file.declared;
  maker(kModels, "model", file.model, declared.file());
  for (const auto& step : steps_of(declared["normalizer"], "normalizers")) maker(kNormalizers, "normalizer", step);
  for (const auto& step : steps_of(declared["pre_tokenizer"], "pretokenizers")) {
    maker(kPreTokenizers, "pre_tokenizer", step);
  }
  for (const auto& step : steps_of(declared["post_processor"], "processors")) {
    if (step["type"].text() != "ByteLevel") maker(kPostProcessors, "post_processor", step);
  }
}

}  // namespace wisdom::text
