#include <algorithm>
#include <array>

#include "parts.hpp"
#include "unicode.hpp"

// GPT-2 spells every byte as a printable character, so that its vocabulary needs no unknown token.
namespace wisdom::text {
namespace {

constexpr char32_t kAlphabetEnd = 0x144;

constexpr auto kCharacters = [] {
  std::array<char32_t, 256> characters{};
  char32_t spare = 0x100;
  for (char32_t byte = 0; byte < characters.size(); ++byte) {
    const bool printable = (byte >= '!' && byte <= '~') || (byte >= 0xA1 && byte != 0xAD);
    characters[byte] = printable ? byte : spare++;
  }
  return characters;
}();

/// -1 for a character that stands for no byte.
constexpr auto kBytes = [] {
  std::array<int, kAlphabetEnd> bytes{};
  std::ranges::fill(bytes, -1);
  for (std::size_t byte = 0; byte < kCharacters.size(); ++byte) bytes[kCharacters[byte]] = static_cast<int>(byte);
  return bytes;
}();

/// A token with a character outside the alphabet, as an added one may have, stands for itself.
std::string bytes_of(std::string_view token) {
  std::string bytes;
  for (std::size_t at = 0; at < token.size();) {
    const auto code = next(token, at);
    if (code >= kAlphabetEnd || kBytes[code] < 0) return std::string(token);
    bytes += static_cast<char>(kBytes[code]);
  }
  return bytes;
}

}  // namespace

Decoder make_byte_level_decoder(const Section& /*declared*/) {
  return [](Tokens tokens) {
    std::string bytes;
    for (const auto& token : tokens) bytes += bytes_of(token);
    return replace_invalid_utf8(bytes);
  };
}

}  // namespace wisdom::text
