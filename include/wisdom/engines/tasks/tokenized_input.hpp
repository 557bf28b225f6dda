#pragma once

#include <cstddef>
#include <string_view>

#include "wisdom/text/tokenizer.hpp"

namespace wisdom::engines {

/// Some adjacent tokens of an input.
struct TokenRange {
  std::size_t first = 0, count = 0;
};

/// One input as the network receives it.
struct TokenizedInput {
  text::Encoding encoding;
  std::string_view note;  ///< For its answer.
  TokenRange read;        ///< The tokens whose hidden states a head reads.
};

}  // namespace wisdom::engines
