#pragma once

#include <optional>

#include "wisdom/quality/overlap.hpp"

namespace wisdom::quality {

/// Of a whole corpus, as `jiwer.wer` gives it. Empty where the references have no word.
[[nodiscard]] std::optional<double> word_error_rate(std::span<const Segment> segments);

/// In lower case, without punctuation, and with one space between words.
[[nodiscard]] std::string normalized(std::string_view text);

}  // namespace wisdom::quality
