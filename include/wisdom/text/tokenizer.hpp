#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

using Ids = std::vector<std::int32_t>;

struct SpecialIds {
  std::optional<std::int32_t> unknown, padding, start, separator, mask;
};

/// One text as a model receives it.
struct Encoding {
  Ids ids;
  std::size_t cut_tokens = 0;            ///< How many didn't fit.
  std::size_t first_segment = SIZE_MAX;  ///< How many ids are in segment 0. The others are in segment 1.
};

class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  /// Puts lower-casing before the normalizer, as sentence-transformers does. Special tokens are still found.
  virtual void lower_case_first() = 0;

  /// The ids of UTF-8 text, uncut and with no special tokens put around them.
  [[nodiscard]] virtual Ids pieces(std::string_view text) const = 0;
  /// The same cut and framed by special tokens, to at most `max_length` ids in all.
  [[nodiscard]] virtual Encoding encode(std::string_view text, std::size_t max_length) const = 0;
  /// Two texts in one frame, cut `longest_first`. All is segment 0 where transformers gives the model no
  /// `token_type_ids`. Throws `Fault::unsupported` for a template whose segments aren't 0s and then 1s.
  [[nodiscard]] virtual Encoding encode_pair(std::string_view first, std::string_view second,
                                             std::size_t max_length) const = 0;
  /// UTF-8 text, without special tokens and ids that have no token. Throws `Fault::unsupported` for a decoder that
  /// we lack.
  [[nodiscard]] virtual std::string decode(std::span<const std::int32_t> ids) const = 0;

  /// The vocabulary's spelling, "##ing"; empty for an id that has none.
  [[nodiscard]] virtual std::string_view token(std::int32_t id) const = 0;
  /// One more than the highest id, added tokens included.
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual const SpecialIds& special() const = 0;
  /// `model_max_length`, where the files set a real one.
  [[nodiscard]] virtual std::optional<std::size_t> max_length() const = 0;
  /// The file that the vocabulary came from, for messages.
  [[nodiscard]] virtual const fs::path& source() const = 0;
};

/// Reads `json_name` in the folder, else `vocab.txt`, else `vocab.json` and `merges.txt`; with `tokenizer_config.json`,
/// `special_tokens_map.json` and `added_tokens.json` where they exist. Throws `Fault::model_files` or
/// `Fault::unsupported`.
[[nodiscard]] std::unique_ptr<Tokenizer> load_tokenizer(const fs::path& folder,
                                                        const fs::path& json_name = "tokenizer.json");

}  // namespace wisdom::text
