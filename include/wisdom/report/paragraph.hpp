#pragma once

#include <string>
#include <string_view>

namespace wisdom::report {

enum class Tone : char { plain, strong, quiet, good, warning, bad };

/// Lines that belong together.
struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
};

[[nodiscard]] inline Paragraph aside(std::string_view text) { return {std::string(text), Tone::quiet}; }

}  // namespace wisdom::report
