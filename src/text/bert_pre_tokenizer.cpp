#include "parts.hpp"
#include "unicode.hpp"

namespace wisdom::text {
namespace {

// In ASCII, symbols such as $ and + count too.
bool is_punctuation(char32_t code) {
  if (code >= 0x80) return (traits_of(code) & kPunctuation) != 0;
  return (code >= '!' && code <= '/') || (code >= ':' && code <= '@') || (code >= '[' && code <= '`') ||
         (code >= '{' && code <= '~');
}

void split(std::string_view text, const WordSink& sink) {
  std::size_t word = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto start = at;
    const auto code = next(text, at);
    const bool space = is_space(code);
    if (!space && !is_punctuation(code)) continue;
    if (word < start) sink(text.substr(word, start - word));
    if (!space) sink(text.substr(start, at - start));
    word = at;
  }
  if (word < text.size()) sink(text.substr(word));
}

}  // namespace

PreTokenizer make_bert_pre_tokenizer(const Section& /*declared*/) { return split; }

}  // namespace wisdom::text
