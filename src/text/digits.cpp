#include "parts.hpp"
#include "unicode.hpp"

namespace wisdom::text {

PreTokenizer make_digits(const Section& declared) {
  return [each = declared["individual_digits"].flag_or(false)](std::string_view text, const WordSink& sink) {
    std::size_t word = 0;
    bool in_number = false;
    for (std::size_t at = 0; at < text.size();) {
      const auto start = at;
      const bool digit = (traits_of(next(text, at)) & kNumber) != 0;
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
