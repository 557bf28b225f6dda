#include "parts.hpp"
#include "unicode.hpp"

namespace wisdom::text {
namespace {

/// This step asks Rust's standard library, which also knows the numbers that Unicode 17 added.
bool is_numeric(char32_t code) {
  return (traits_of(code) & kNumber) != 0 || (code >= 0x11DE0 && code <= 0x11DE9) ||
         (code >= 0x16FF4 && code <= 0x16FF6);
}

}  // namespace

PreTokenizer make_digits(const Section& declared) {
  return [each = declared["individual_digits"].flag_or(false)](std::string_view text, const WordSink& sink) {
    std::size_t word = 0;
    bool in_number = false;
    for (std::size_t at = 0; at < text.size();) {
      const auto start = at;
      const bool digit = is_numeric(next(text, at));
      if (start > word && (digit != in_number || (digit && each))) {
        sink(text.substr(word, start - word));
        word = start;
      }
      in_number = digit;
    }
    if (word < text.size()) sink(text.substr(word));
  };
}

}  // namespace wisdom::text
