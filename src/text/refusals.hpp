#pragma once

#include <cstddef>
#include <string_view>

#include <fmt/format.h>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

inline constexpr std::size_t kMaxVocabularyBytes = 64'000'000;
inline constexpr std::size_t kMaxTokens = 4'000'000;
/// Bounds the work at each position of a text, which keeps encoding linear.
inline constexpr std::size_t kMaxTokenBytes = 1024;
/// Of what a rule of normalisation matches, and of what it writes.
inline constexpr std::size_t kMaxRuleBytes = 64;

[[nodiscard]] inline Error damaged(const fs::path& file, std::string_view cause) {
  return {Fault::model_files, fmt::format("cannot load the tokenizer from {}", file.string()), cause,
          "Use the tokenizer files that were saved with this model, or name others with --tokenizer."};
}

[[nodiscard]] inline Error unsupported(const fs::path& file, std::string_view feature) {
  return {Fault::unsupported, fmt::format("cannot load the tokenizer from {}", file.string()),
          fmt::format("{:.200} is not supported", feature),
          "For this tokenizer, leave out --backend, so that Python runs it."};
}

}  // namespace wisdom::text
