#pragma once

#include <string>
#include <string_view>

#include "prefixes.hpp"

// Moses' tokeniser and its reverse, with the results of sacremoses.
namespace wisdom::text::moses {

struct Rules {
  std::string language;
  Prefixes prefixes;
  bool dash_splits = true;
};

/// Tokens with a space between them, and with XML's special characters escaped.
[[nodiscard]] std::string tokenize(std::string_view text, const Rules& rules);

[[nodiscard]] std::string detokenize(std::string_view tokens, std::string_view language);

}  // namespace wisdom::text::moses
