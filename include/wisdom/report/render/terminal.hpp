#pragma once

#include <string>

#include "wisdom/report/document.hpp"

namespace wisdom::report {

enum class Colour { off, on };

/// For a file or a pipe.
inline constexpr std::size_t kUsualColumns = 100;

/// Tables fit so many columns. Paragraphs are left for the terminal to wrap.
[[nodiscard]] std::string to_terminal(const Document& document, Colour colour, std::size_t columns = kUsualColumns);

}  // namespace wisdom::report
