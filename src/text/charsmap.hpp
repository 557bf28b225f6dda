#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

/// SentencePiece's compiled normalisation rules: a double-array trie, and the replacements that its leaves point to.
class Charsmap {
 public:
  struct Rule {
    std::size_t size = 0;  ///< How many bytes it replaces: whole characters, and at least one.
    std::string_view replacement;
  };

  /// No bytes are no rules. `file` is for messages.
  Charsmap(std::string_view bytes, const fs::path& file);

  /// Of the rules for the start of `text`. SentencePiece takes the longest, and Hugging Face the shortest.
  [[nodiscard]] std::optional<Rule> longest(std::string_view text) const { return find(text, Choice::longest); }
  [[nodiscard]] std::optional<Rule> shortest(std::string_view text) const { return find(text, Choice::shortest); }

 private:
  enum class Choice { shortest, longest };

  [[nodiscard]] std::optional<Rule> find(std::string_view text, Choice choice) const;
  [[nodiscard]] bool is_sound() const;

  std::vector<std::uint32_t> units_;
  std::string replacements_;  // Each ends in NUL.
};

}  // namespace wisdom::text
