#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "section.hpp"
#include "vocabulary.hpp"

namespace wisdom::text {

/// The large parts of a model, which never become a tree of JSON.
struct Tables {
  Vocabulary vocabulary;
  std::vector<double> scores{};  ///< A Unigram's, by id.
  std::vector<std::pair<std::string_view, std::string_view>> merges{};
  std::shared_ptr<const void> storage{};  ///< What `merges` views.
};

/// What `tokenizer.json` holds, or the older files in its place.
struct TokenizerFile {
  Section declared;   ///< All of `tokenizer.json` but the tables; absent for the older files.
  std::string model;  ///< Its type: "WordPiece", "BPE", "Unigram" or one that we lack.
  Tables tables;
};

[[nodiscard]] TokenizerFile read_tokenizer_json(const fs::path& file);
[[nodiscard]] TokenizerFile read_vocab_and_merges(const fs::path& vocab_json, const fs::path& merges_txt);

/// A score as the Rust library reads it from JSON: its parser rounds twice, and so misses a quarter of them by one bit,
/// which decides between splits that would tie.
[[nodiscard]] double as_rust_parses(double score);

}  // namespace wisdom::text
