#include <algorithm>
#include <array>
#include <utility>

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

enum class Sort { letter, number, space, other };

Sort next_sort(std::string_view text, std::size_t& at) {
  const auto code = next(text, at);
  if (is_space(code)) return Sort::space;
  const auto traits = traits_of(code);
  if ((traits & kLetter) != 0) return Sort::letter;
  return (traits & kNumber) != 0 ? Sort::number : Sort::other;
}

/// The size of the first match of GPT-2's pattern, which matches at the start of any text:
/// `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
std::size_t word_size(std::string_view text) {
  if (text.front() == '\'') {
    for (const std::string_view ending : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
      if (text.starts_with(ending)) return ending.size();
    }
  }
  std::size_t end = text.size() > 1 && text.front() == ' ' ? 1 : 0;
  std::size_t last = end;  // Where the run's last character starts.
  const auto sort = next_sort(text, end);
  for (auto at = end; at < text.size() && next_sort(text, at) == sort;) last = std::exchange(end, at);
  return sort == Sort::space && end < text.size() && last > 0 ? last : end;
}

}  // namespace

PreTokenizer make_byte_level(const Section& declared) {
  return [prefix = declared["add_prefix_space"].flag_or(true), split = declared["use_regex"].flag_or(true)](
             std::string_view text, const WordSink& sink) {
    const auto spaced = std::string(prefix && !text.starts_with(' ') ? " " : "").append(text);
    std::string spelt;
    for (std::string_view rest = spaced; !rest.empty();) {
      const auto size = split ? word_size(rest) : rest.size();
      spelt.clear();
      for (const char byte : rest.substr(0, size)) append(spelt, kCharacters[static_cast<unsigned char>(byte)]);
      sink(spelt);
      rest.remove_prefix(size);
    }
  };
}

Decoder make_byte_level_decoder(const Section& /*declared*/) {
  return [](Tokens tokens) {
    std::string bytes;
    for (const auto& token : tokens) bytes += bytes_of(token);
    return replace_invalid_utf8(bytes);
  };
}

}  // namespace wisdom::text
