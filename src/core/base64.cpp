#include "wisdom/core/base64.hpp"

#include <array>
#include <bit>
#include <stdexcept>

namespace wisdom {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are sent as they lie in memory");

constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr auto kDigits = [] {
  std::array<std::size_t, 256> digits{};
  for (std::size_t code = 0; code < digits.size(); ++code) digits[code] = kLetters.find(static_cast<char>(code));
  return digits;
}();

}  // namespace

std::string to_base64(std::span<const std::byte> bytes) {
  std::string text;
  unsigned bits = 0;
  int held = 0;
  for (const auto byte : bytes) {
    bits = (bits << 8U) | std::to_integer<unsigned>(byte);
    for (held += 8; held >= 6; held -= 6) text += kLetters[(bits >> (held - 6)) & 63U];
  }
  if (held > 0) text += kLetters[(bits << (6 - held)) & 63U];
  return text.append((4 - text.size() % 4) % 4, '=');
}

std::vector<std::byte> from_base64(std::string_view text) {
  std::vector<std::byte> bytes;
  bytes.reserve(text.size() / 4 * 3);
  unsigned bits = 0;
  int held = 0;
  for (const char letter : text.substr(0, text.find_last_not_of('=') + 1)) {
    const auto digit = kDigits[static_cast<unsigned char>(letter)];
    if (digit == std::string_view::npos) throw std::invalid_argument("a vector is not in base64");
    bits = (bits << 6U) | static_cast<unsigned>(digit);
    for (held += 6; held >= 8; held -= 8) bytes.push_back(static_cast<std::byte>(bits >> (held - 8)));
  }
  return bytes;
}

}  // namespace wisdom
