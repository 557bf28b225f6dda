#pragma once

#include "section.hpp"
#include "vocabulary.hpp"

namespace wisdom::text {

/// What `tokenizer.json` or `vocab.txt` holds.
struct TokenizerFile {
  Section declared;       ///< All of `tokenizer.json` but the vocabulary; absent for `vocab.txt`.
  Vocabulary vocabulary;  ///< Empty if `model.vocab` isn't an object; then it stays in `declared`.
};

[[nodiscard]] TokenizerFile read_tokenizer_json(const fs::path& file);

}  // namespace wisdom::text
