#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"
#include "wisdom/text/tokenizer.hpp"

namespace wisdom::text {

struct FairseqTextOptions {
  fs::path source_dictionary, target_dictionary;
  std::optional<fs::path> bpe_codes, sentencepiece_model;  ///< One of the two at most. With neither, words stay whole.
  std::optional<fs::path> nonbreaking_prefixes;            ///< In place of the source language's built-in list.
  std::string source_lang, target_lang;
  bool moses = true;  ///< Off for text that is tokenised already, and is to stay so.
  bool dash_splits = true;
  bool lowercase = false;  ///< After Moses and before the subwords, as fairseq's recipes do.
};

/// Text to a fairseq model's ids and back, as `fairseq-interactive --tokenizer moses` does it.
class FairseqText {
 public:
  explicit FairseqText(const FairseqTextOptions& options);

  /// The closing `</s>` is included.
  [[nodiscard]] Ids encode(std::string_view text) const;
  /// Leaves out `<s>` and `</s>`. An id that the target dictionary lacks reads `<unk>`.
  [[nodiscard]] std::string decode(std::span<const std::int32_t> ids) const;

  /// Of a dictionary, with the four symbols that its file leaves out.
  [[nodiscard]] std::size_t source_size() const;
  [[nodiscard]] std::size_t target_size() const;

  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace wisdom::text
