#include <algorithm>

#include "parts.hpp"
#include "refusals.hpp"
#include "unicode.hpp"

namespace wisdom::text {
namespace {

std::size_t count_characters(std::string_view word) {
  return word.size() - static_cast<std::size_t>(std::ranges::count_if(word, is_continuation));
}

class WordPiece final : public Model {
 public:
  WordPiece(const Section& declared, Vocabulary vocabulary)
      : vocabulary_(std::move(vocabulary)),
        prefix_(declared["continuing_subword_prefix"].text()),
        max_characters_(declared["max_input_chars_per_word"].count()),
        unknown_(find_unknown(vocabulary_, declared["unk_token"].text())) {
    if (prefix_.size() > kMaxTokenBytes) throw declared["continuing_subword_prefix"].damaged("is longer than a token");
  }

  void append_pieces(std::string_view word, Ids& ids) const override {
    const auto before = ids.size();
    if (count_characters(word) <= max_characters_ && append_greedily(word, ids)) return;
    ids.resize(before);
    ids.push_back(unknown_);
  }

  const Vocabulary& vocabulary() const override { return vocabulary_; }
  std::optional<std::int32_t> unknown() const override { return unknown_; }

 private:
  /// False at a dead end.
  bool append_greedily(std::string_view word, Ids& ids) const {
    for (std::string_view prefix; !word.empty(); prefix = prefix_) {
      const auto size = append_longest(prefix, word, ids);
      if (size == 0) return false;
      word.remove_prefix(size);
    }
    return true;
  }

  /// How many bytes of `rest` the piece covers; 0 if there is none.
  std::size_t append_longest(std::string_view prefix, std::string_view rest, Ids& ids) const {
    for (auto size = std::min(rest.size(), vocabulary_.longest_bytes()); size > 0; --size) {
      if (size < rest.size() && is_continuation(rest[size])) continue;
      if (const auto id = vocabulary_.find(prefix, rest.substr(0, size))) {
        ids.push_back(*id);
        return size;
      }
    }
    return 0;
  }

  Vocabulary vocabulary_;
  std::string prefix_;
  std::size_t max_characters_;
  std::int32_t unknown_;
};

}  // namespace

std::unique_ptr<Model> make_wordpiece(const Section& declared, Tables tables) {
  return std::make_unique<WordPiece>(declared, std::move(tables.vocabulary));
}

}  // namespace wisdom::text
