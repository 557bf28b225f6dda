#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "merging.hpp"
#include "parts.hpp"
#include "refusals.hpp"
#include "unicode.hpp"

namespace wisdom::text {
namespace {

/// The merges by their two ids, in one flat hash table.
class MergeTable {
 public:
  explicit MergeTable(const Tables& tables) : rows_(std::bit_ceil((2 * tables.merges.size()) + 1)) {
    const auto& vocabulary = tables.vocabulary;
    std::int32_t rank = 0;
    for (const auto& [left, right] : tables.merges) {
      const auto first = vocabulary.find(left);
      const auto second = vocabulary.find(right);
      const auto both = vocabulary.find(left, right);
      if (!first || !second || !both) {
        throw damaged(vocabulary.source(),
                      fmt::format(R"(merge {} joins "{:.80}" and "{:.80}", but the vocabulary lacks {})", rank + 1,
                                  left, right, first && second ? "the result" : "one of them"));
      }
      rows_[row_of(*first, *second)] = {*first, *second, rank++, *both};
    }
  }

  [[nodiscard]] std::optional<Merge> find(std::int32_t left, std::int32_t right) const {
    const auto& row = rows_[row_of(left, right)];
    if (row.left < 0) return std::nullopt;
    return Merge{static_cast<double>(row.rank), row.id};
  }

 private:
  struct Row {
    std::int32_t left = -1, right = 0, rank = 0, id = 0;
  };

  /// The row that holds the pair, else the free one where it belongs.
  [[nodiscard]] std::size_t row_of(std::int32_t left, std::int32_t right) const {
    const auto hash = mix(mix(seed_, static_cast<std::uint32_t>(left)), static_cast<std::uint32_t>(right));
    for (auto probe = hash >> 40U;; ++probe) {
      const auto at = probe & (rows_.size() - 1);
      if (rows_[at].left < 0 || (rows_[at].left == left && rows_[at].right == right)) return at;
    }
  }

  std::vector<Row> rows_;
  std::uint64_t seed_ = hash_seed();
};

class Bpe final : public Model {
 public:
  Bpe(const Section& declared, Tables tables)
      : merges_(tables),
        vocabulary_(std::move(tables.vocabulary)),
        fuse_(declared["fuse_unk"].flag_or(false)),
        whole_words_first_(declared["ignore_merges"].flag_or(false)) {
    if (declared["unk_token"]) unknown_ = find_unknown(vocabulary_, declared["unk_token"].text());
    if (!declared["byte_fallback"].flag_or(false)) return;
    for (std::size_t byte = 0; byte < byte_ids_.size(); ++byte) {
      byte_ids_[byte] = vocabulary_.find(byte_token(static_cast<char>(byte)));
    }
  }

  void append_pieces(std::string_view word, Ids& ids) const override {
    if (const auto id = whole_words_first_ ? vocabulary_.find(word) : std::nullopt) return ids.push_back(*id);
    auto pieces = characters_of(word);
    merge_pieces(pieces, [this](const Piece& left, const Piece& right) { return merges_.find(left.id, right.id); });
    for (const auto& piece : pieces) ids.push_back(piece.id);
  }

  const Vocabulary& vocabulary() const override { return vocabulary_; }
  std::optional<std::int32_t> unknown() const override { return unknown_; }

 private:
  [[nodiscard]] std::vector<Piece> characters_of(std::string_view word) const {
    std::vector<Piece> pieces;
    pieces.reserve(word.size());
    // Ids alone decide a merge, so any one byte can stand for a character, and a dropped one leaves no gap.
    const auto add = [&](std::int32_t id) { pieces.push_back({word.substr(pieces.size(), 1), id}); };
    const auto id_of = [this](char byte) { return byte_ids_[static_cast<unsigned char>(byte)]; };
    // As in the Rust library, an unknown token is held back, and bytes that follow it overtake it.
    std::optional<std::int32_t> held;
    const auto release = [&] {
      if (const auto id = std::exchange(held, std::nullopt)) add(*id);
    };
    for (std::size_t at = 0; at < word.size();) {
      const auto character = next_character(word, at);
      if (const auto id = vocabulary_.find(character)) {
        release();
        add(*id);
      } else if (std::ranges::all_of(character, [&](char byte) { return id_of(byte).has_value(); })) {
        for (const char byte : character) add(*id_of(byte));
      } else {
        if (!fuse_) release();
        held = unknown_;
      }
    }
    release();
    return pieces;
  }

  MergeTable merges_;
  Vocabulary vocabulary_;
  bool fuse_, whole_words_first_;
  std::optional<std::int32_t> unknown_;
  std::array<std::optional<std::int32_t>, 256> byte_ids_{};  // All absent without `byte_fallback`.
};

}  // namespace

std::unique_ptr<Model> make_bpe(const Section& declared, Tables tables) {
  const auto refuse_if = [&](bool used, std::string_view option) {
    if (used) throw unsupported(declared.file(), fmt::format("a BPE with {}", option));
  };
  refuse_if(declared["dropout"] && declared["dropout"].number() != 0, "dropout");
  for (const auto* affix : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    refuse_if(declared[affix] && !declared[affix].text().empty(), affix);
  }
  return std::make_unique<Bpe>(declared, std::move(tables));
}

}  // namespace wisdom::text
