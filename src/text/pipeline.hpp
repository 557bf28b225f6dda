#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "added_tokens.hpp"
#include "parts.hpp"

namespace wisdom::text {

enum class Side { left, right };

struct Truncation {
  std::optional<std::size_t> max_length;
  Side side = Side::right;
};

/// Added tokens, normaliser, pre-tokeniser, model, truncation and frame, in that order.
[[nodiscard]] std::unique_ptr<Tokenizer> make_pipeline(Parts parts, const std::vector<AddedToken>& added,
                                                       SpecialIds special, Truncation truncation);

}  // namespace wisdom::text
