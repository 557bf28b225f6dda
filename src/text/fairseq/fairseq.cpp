#include "wisdom/text/fairseq.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codes.hpp"
#include "dictionary.hpp"
#include "moses.hpp"
#include "strings.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/text/sentencepiece.hpp"

namespace wisdom::text {

struct FairseqText::Parts {
  explicit Parts(const FairseqTextOptions& given)
      : options(given), source(given.source_dictionary), target(given.target_dictionary) {
    // fairseq's default, on both sides.
    if (options.source_lang.empty()) options.source_lang = "en";
    if (options.target_lang.empty()) options.target_lang = "en";
    if (options.moses) load_moses();
    load_subwords();
  }

  void load_moses() {
    const auto& language = options.source_lang;
    const auto& file = options.nonbreaking_prefixes;
    rules = {language, file ? read_prefixes(*file) : built_in_prefixes(language), options.dash_splits};
    if (file || !lacks_prefixes(language)) return;
    warnings.push_back(
        fmt::format("Moses' abbreviations for \"{0}\" are not built in, so the English ones were used, and a full stop "
                    "may be split unlike in training. Name nonbreaking_prefix.{0} with --nonbreaking-prefixes.",
                    language));
  }

  void load_subwords() {
    if (options.bpe_codes && options.sentencepiece_model) {
      throw Error(Fault::input, "cannot use both --bpe-codes and --sentencepiece-model",
                  "each cuts words into subwords", "Give the one that the model was trained with.");
    }
    if (options.sentencepiece_model) sentencepiece.emplace(*options.sentencepiece_model);
    if (options.bpe_codes && !codes.emplace(*options.bpe_codes).marks_word_ends()) {
      warnings.push_back(
          fmt::format("No line of {} ends in </w>, as many do in subword-nmt's and fastBPE's codes. Check --bpe-codes.",
                      options.bpe_codes->string()));
    }
  }

  FairseqTextOptions options;
  Dictionary source, target;
  moses::Rules rules;
  std::optional<Codes> codes;
  std::optional<SentencePiece> sentencepiece;
  std::vector<std::string> warnings;
};

FairseqText::FairseqText(const FairseqTextOptions& options) : parts_(std::make_shared<const Parts>(options)) {}

Ids FairseqText::encode(std::string_view text) const {
  require_utf8(text);
  const auto& parts = *parts_;
  auto line = parts.options.moses ? moses::tokenize(text, parts.rules) : std::string(trim(text));
  if (parts.options.lowercase) line = lower(line);
  if (parts.codes) line = parts.codes->split(line);
  if (parts.sentencepiece) line = fmt::format("{}", fmt::join(parts.sentencepiece->pieces(line), " "));
  const auto tokens = split_words(line);
  Ids ids;
  ids.reserve(tokens.size() + 1);
  for (const auto token : tokens) ids.push_back(parts.source.id(token));
  ids.push_back(Dictionary::kEnd);
  return ids;
}

std::string FairseqText::decode(std::span<const std::int32_t> ids) const {
  const auto& parts = *parts_;
  std::string line;
  for (const auto id : ids) {
    if (id == Dictionary::kStart || id == Dictionary::kEnd) continue;
    if (!line.empty()) line += ' ';
    line += parts.target.token(id);
  }
  // Inputs that came in subwords need no codes, but their translations are still joined.
  if (parts.codes || (!parts.options.moses && !parts.sentencepiece)) line = Codes::join(line);
  if (parts.sentencepiece) line = std::string(trim(replace_all(replace_all(line, " ", ""), "▁", " ")));
  return parts.options.moses ? moses::detokenize(line, parts.options.target_lang) : line;
}

std::size_t FairseqText::source_size() const { return parts_->source.size(); }
std::size_t FairseqText::target_size() const { return parts_->target.size(); }
const std::vector<std::string>& FairseqText::warnings() const { return parts_->warnings; }

}  // namespace wisdom::text
