#include "wisdom/text/sentencepiece.hpp"

#include <algorithm>
#include <limits>

#include "charsmap.hpp"
#include "merging.hpp"
#include "refusals.hpp"
#include "sentencepiece_file.hpp"
#include "unicode.hpp"
#include "viterbi.hpp"

namespace wisdom::text {
namespace {

using Kind = SentencePieceFile::Kind;
using Algorithm = SentencePieceFile::Algorithm;

constexpr std::int32_t kUnknown = -1;
constexpr std::int32_t kFrozen = -2;  // A user's symbol, which BPE joins to nothing.

}  // namespace

class SentencePiece::Encoder {
 public:
  Encoder(const SentencePieceFile& model, const fs::path& file)
      : rules_(model.charsmap, file),
        vocabulary_(file, model.entries.size()),
        symbols_(file, static_cast<std::size_t>(
                           std::ranges::count(model.entries, Kind::user_defined, &SentencePieceFile::Entry::kind))),
        space_(model.escape_spaces ? "\u2581" : " "),
        is_bpe_(model.algorithm == Algorithm::bpe),
        byte_fallback_(model.byte_fallback),
        squeeze_(model.squeeze_spaces),
        space_before_(model.dummy_space && !model.space_as_suffix),
        space_after_(model.dummy_space && model.space_as_suffix) {
    if (!is_bpe_ && model.algorithm != Algorithm::unigram) {
      throw unsupported(file, model.algorithm == Algorithm::word ? "the model_type word" : "the model_type char");
    }
    scores_.reserve(model.entries.size());
    for (const auto& [text, score, kind] : model.entries) {
      if (kind == Kind::unused && is_bpe_) throw unsupported(file, "a BPE model with unused pieces");
      if (kind != Kind::normal && kind != Kind::user_defined) continue;
      vocabulary_.add(text, static_cast<std::int32_t>(scores_.size()));
      if (kind == Kind::user_defined) symbols_.add(text, 0);
      if (kind == Kind::normal) lowest_ = std::min(lowest_, score);
      // A user's symbol outscores any split of itself.
      scores_.push_back(kind == Kind::normal || is_bpe_ ? score : 0.1F * static_cast<float>(text.size() - 1));
    }
    check_piece_lengths(vocabulary_);
  }

  [[nodiscard]] std::vector<std::string> encode(std::string_view text) const {
    const auto normal = normalize(text);
    auto pieces =
        is_bpe_ ? merged(normal) : best_split(normal, vocabulary_, scores_, kUnknown, lowest_ - kUnknownPenalty);
    fuse_unknowns(pieces, kUnknown);
    std::vector<std::string> spellings;
    spellings.reserve(pieces.size());
    for (const auto& piece : pieces) {
      if (piece.id == kUnknown && byte_fallback_) {
        for (const char byte : piece.text) spellings.push_back(byte_token(byte));
      } else {
        spellings.emplace_back(piece.text);
      }
    }
    return spellings;
  }

 private:
  /// The longest of the user's symbols that stands at `at`, which moves past it; empty if none does.
  std::string_view next_symbol(std::string_view text, std::size_t& at) const {
    std::string_view symbol;
    symbols_.for_each_prefix(text.substr(at), [&](std::size_t size, std::int32_t) { symbol = text.substr(at, size); });
    at += symbol.size();
    return symbol;
  }

  std::string_view next_normalized(std::string_view text, std::size_t& at) const {
    if (const auto symbol = next_symbol(text, at); !symbol.empty()) return symbol;
    const auto rule = rules_.longest(text.substr(at));
    if (!rule) return next_character(text, at);
    at += rule->size;
    return rule->replacement;
  }

  [[nodiscard]] std::string normalize(std::string_view text) const {
    std::size_t at = 0;
    for (auto end = at; squeeze_ && end < text.size() && next_normalized(text, end) == " ";) at = end;
    if (at == text.size()) return {};

    std::string result = space_before_ ? " " : "";
    for (bool after_space = true; at < text.size();) {
      auto part = next_normalized(text, at);
      while (squeeze_ && after_space && part.starts_with(' ')) part.remove_prefix(1);
      if (!part.empty()) after_space = part.ends_with(' ');
      result += part;
    }
    result = replace_all(result, " ", space_);
    while (squeeze_ && result.ends_with(space_)) result.resize(result.size() - space_.size());
    if (space_after_) result += space_;
    return result;
  }

  [[nodiscard]] std::vector<Piece> merged(std::string_view text) const {
    std::vector<Piece> pieces;
    for (std::size_t at = 0; at < text.size();) {
      if (const auto symbol = next_symbol(text, at); !symbol.empty()) {
        pieces.push_back({symbol, kFrozen});
      } else {
        const auto character = next_character(text, at);
        pieces.push_back({character, vocabulary_.find(character).value_or(kUnknown)});
      }
    }
    merge_pieces(pieces, [this](const Piece& left, const Piece& right) -> std::optional<Merge> {
      if (left.id == kFrozen || right.id == kFrozen) return std::nullopt;
      const auto id = vocabulary_.find(joined(left, right));
      if (!id) return std::nullopt;
      return Merge{-scores_[static_cast<std::size_t>(*id)], *id};
    });
    return pieces;
  }

  Charsmap rules_;
  Vocabulary vocabulary_, symbols_;  // The ids are positions in `scores_`, and not the model's.
  std::vector<float> scores_;
  float lowest_ = std::numeric_limits<float>::max();
  std::string_view space_;
  bool is_bpe_, byte_fallback_, squeeze_, space_before_, space_after_;
};

SentencePiece::SentencePiece(const fs::path& model) {
  const auto content = read_file(model, Fault::model_files, kMaxVocabularyBytes);
  encoder_ = std::make_shared<const Encoder>(parse_sentencepiece(content, model), model);
}

std::vector<std::string> SentencePiece::pieces(std::string_view text) const {
  require_utf8(text);
  return encoder_->encode(text);
}

}  // namespace wisdom::text
