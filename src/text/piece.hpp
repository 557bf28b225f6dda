#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace wisdom::text {

/// A stretch of a text, and its token.
struct Piece {
  std::string_view text;
  std::int32_t id = 0;
};

/// `right` follows `left` in one text.
[[nodiscard]] inline std::string_view joined(const Piece& left, const Piece& right) {
  return {left.text.data(), left.text.size() + right.text.size()};
}

/// Makes one piece of each run of unknown ones.
inline void fuse_unknowns(std::vector<Piece>& pieces, std::int32_t unknown) {
  std::size_t kept = 0;
  for (const auto piece : pieces) {
    if (kept > 0 && piece.id == unknown && pieces[kept - 1].id == unknown) {
      pieces[kept - 1].text = joined(pieces[kept - 1], piece);
    } else {
      pieces[kept++] = piece;
    }
  }
  pieces.resize(kept);
}

/// The token that `byte_fallback` has for a byte.
[[nodiscard]] inline std::string byte_token(char byte) {
  return fmt::format("<0x{:02X}>", static_cast<unsigned char>(byte));
}

}  // namespace wisdom::text
