#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

/// A `.model` file of the SentencePiece library, unigram or BPE. Copies share the tables.
class SentencePiece {
 public:
  /// Throws `Fault::model_files` or `Fault::unsupported`.
  explicit SentencePiece(const fs::path& model);

  /// As the library's `EncodeAsPieces`: what the model doesn't know stays as its normalised text. Throws
  /// `Fault::input` for text that isn't UTF-8.
  [[nodiscard]] std::vector<std::string> pieces(std::string_view text) const;

 private:
  class Encoder;

  std::shared_ptr<const Encoder> encoder_;
};

}  // namespace wisdom::text
