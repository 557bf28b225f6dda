#pragma once

#include <string>
#include <string_view>

#include "line_file.hpp"
#include "vocabulary.hpp"

namespace wisdom::text {

/// The merges of subword-nmt, in its formats 0.1 and 0.2, or of fastBPE.
class Codes {
 public:
  explicit Codes(const fs::path& path);

  /// Subwords with spaces between them, and `@@` on each that its word goes on from.
  [[nodiscard]] std::string split(std::string_view text) const;
  [[nodiscard]] static std::string join(std::string_view subwords);

  /// Whether any merge has `</w>`, which tells codes from other files of two columns.
  [[nodiscard]] bool marks_word_ends() const { return marks_word_ends_; }

 private:
  Codes(const fs::path& path, const LineFile& file);

  void append_subwords(std::string_view word, std::string& result) const;

  Vocabulary ranks_;  // Of "left right".
  bool end_stands_alone_ = false;
  bool marks_word_ends_ = false;
};

}  // namespace wisdom::text
