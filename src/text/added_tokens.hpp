#pragma once

#include <bitset>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/text/tokenizer.hpp"

namespace wisdom::text {

/// A token that is cut out of the text before the model sees it, even from inside a word.
struct AddedToken {
  std::string content;
  std::int32_t id = 0;
  bool normalized = false;   ///< Matches the normalised text instead of the raw one.
  bool single_word = false;  ///< Only between word boundaries.
  bool strip_left = false;   ///< Swallows the white space before it.
  bool strip_right = false;
  bool special = false;  ///< Left out of decoded text.
};

/// Finds added tokens, leftmost and then longest.
class AddedTokenFinder {
 public:
  /// No content may be empty. Of two tokens with the same, the first wins.
  explicit AddedTokenFinder(std::vector<AddedToken> tokens);

  /// Appends the tokens' ids and calls `between` for each stretch of other text, in the text's order.
  void split(std::string_view text, Ids& ids, const std::function<void(std::string_view)>& between) const;

 private:
  [[nodiscard]] const AddedToken* longest_prefix(std::string_view text) const;

  std::vector<AddedToken> tokens_;  // Sorted, so that those with a common prefix are neighbours.
  std::bitset<256> first_bytes_;
};

}  // namespace wisdom::text
