#include <algorithm>

#include "parts.hpp"
#include "refusals.hpp"
#include "viterbi.hpp"

namespace wisdom::text {
namespace {

class Unigram final : public Model {
 public:
  Unigram(const Section& declared, Tables tables)
      : vocabulary_(std::move(tables.vocabulary)),
        scores_(std::move(tables.scores)),
        unknown_(declared["unk_id"].id()),
        unknown_score_(std::ranges::min(scores_) - kUnknownPenalty),
        byte_fallback_(declared["byte_fallback"].flag_or(false)) {}

  void append_pieces(std::string_view word, Ids& ids) const override {
    auto pieces = best_split(word, vocabulary_, scores_, unknown_, unknown_score_);
    fuse_unknowns(pieces, unknown_);
    for (const auto& piece : pieces) {
      const auto id = piece.id != unknown_ ? piece.id : vocabulary_.find(piece.text);
      if (id || !byte_fallback_ || !append_bytes(piece.text, ids)) ids.push_back(id.value_or(unknown_));
    }
  }

  const Vocabulary& vocabulary() const override { return vocabulary_; }
  std::optional<std::int32_t> unknown() const override { return unknown_; }
  std::size_t next_id() const override { return scores_.size(); }

 private:
  /// All of them or none.
  bool append_bytes(std::string_view text, Ids& ids) const {
    const auto id_of = [this](char byte) { return vocabulary_.find(byte_token(byte)); };
    if (!std::ranges::all_of(text, [&](char byte) { return id_of(byte).has_value(); })) return false;
    for (const char byte : text) ids.push_back(*id_of(byte));
    return true;
  }

  Vocabulary vocabulary_;
  std::vector<double> scores_;
  std::int32_t unknown_;
  double unknown_score_;
  bool byte_fallback_;
};

}  // namespace

std::unique_ptr<Model> make_unigram(const Section& declared, Tables tables) {
  const auto& file = tables.vocabulary.source();
  if (tables.scores.empty()) throw damaged(file, "model.vocab is not a list of pieces with their scores");
  if (!declared["unk_id"]) throw unsupported(file, "a Unigram without unk_id");
  if (const auto unknown = declared["unk_id"].count(); unknown >= tables.scores.size()) {
    throw damaged(
        file, fmt::format("the unknown piece has the id {}, but the highest is {}", unknown, tables.scores.size() - 1));
  }
  check_piece_lengths(tables.vocabulary);
  return std::make_unique<Unigram>(declared, std::move(tables));
}

}  // namespace wisdom::text
