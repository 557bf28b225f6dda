#pragma once

#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

/// What encoding needs of SentencePiece's `ModelProto`, with its defaults. The views are into the file's content.
struct SentencePieceFile {
  enum class Algorithm { unigram = 1, bpe, word, character };
  enum class Kind { normal = 1, unknown, control, user_defined, unused, byte };

  struct Entry {
    std::string_view text;
    float score = 0;
    Kind kind = Kind::normal;
  };

  std::vector<Entry> entries;
  Algorithm algorithm = Algorithm::unigram;
  bool space_as_suffix = false;
  bool byte_fallback = false;
  std::string_view charsmap;
  bool dummy_space = true;
  bool squeeze_spaces = true;
  bool escape_spaces = true;
};

/// `file` is for messages.
[[nodiscard]] SentencePieceFile parse_sentencepiece(std::string_view content, const fs::path& file);

}  // namespace wisdom::text
