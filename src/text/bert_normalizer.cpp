#include <algorithm>
#include <utility>
#include <vector>

#include "parts.hpp"
#include "unicode.hpp"

namespace wisdom::text {
namespace {

struct Options {
  bool clean, space_chinese, strip_accents, lower_case;
};

bool is_dropped(char32_t code) {
  if (code == '\t' || code == '\n' || code == '\r') return false;
  return code == U'\uFFFD' || (traits_of(code) & kControl) != 0;
}

// Extension E starts at 2B820, but the Rust library starts it at 2B920.
bool is_chinese(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  return within(0x4E00, 0x9FFF) || within(0x3400, 0x4DBF) || within(0xF900, 0xFAFF) || within(0x20000, 0x2A6DF) ||
         within(0x2A700, 0x2B81F) || within(0x2B920, 0x2CEAF) || within(0x2F800, 0x2FA1F);
}

/// All four steps in one pass: each hands its characters to the next.
class Pass {
 public:
  explicit Pass(Options options) : options_(options) {}

  std::string run(std::string_view text) && {
    result_.reserve(text.size());
    for (std::size_t at = 0; at < text.size();) {
      const auto code = next(text, at);
      if (code >= ' ' && code <= '~') {
        write_printable_ascii(code);
      } else {
        clean(code);
      }
    }
    write_marks();
    return std::move(result_);
  }

 private:
  void write_printable_ascii(char32_t code) {
    write_marks();
    result_ += static_cast<char>(options_.lower_case && code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code);
  }

  void clean(char32_t code) {
    if (options_.clean && is_dropped(code)) return;
    space_chinese(options_.clean && is_space(code) ? U' ' : code);
  }

  void space_chinese(char32_t code) {
    const bool spaced = options_.space_chinese && is_chinese(code);
    if (spaced) write_printable_ascii(' ');
    strip_accents(code);
    if (spaced) write_printable_ascii(' ');
  }

  void strip_accents(char32_t code) {
    if (!options_.strip_accents) return write(code);
    const auto parts = decompose(code);
    for (const auto part : std::span(parts.codes).first(parts.size)) {
      const bool combines = combining_class(part) != 0;
      if (!combines) write_marks();
      if ((traits_of(part) & kMark) != 0) continue;
      if (combines) {
        marks_.push_back(part);
      } else {
        write(part);
      }
    }
  }

  void write_marks() {
    if (marks_.empty()) return;
    std::ranges::stable_sort(marks_, {}, combining_class);
    for (const auto mark : marks_) write(mark);
    marks_.clear();
  }

  void write(char32_t code) { options_.lower_case ? append_lower_case(result_, code) : append(result_, code); }

  Options options_;
  std::string result_;
  std::vector<char32_t> marks_;  // Combining characters that aren't accents, held back for NFD's ordering.
};

}  // namespace

Normalizer make_bert_normalizer(const Section& declared) {
  const bool lower_case = declared["lowercase"].flag_or(true);
  const Options options{
      .clean = declared["clean_text"].flag_or(true),
      .space_chinese = declared["handle_chinese_chars"].flag_or(true),
      .strip_accents = declared["strip_accents"].flag_or(lower_case),
      .lower_case = lower_case,
  };
  return [options](std::string_view text) { return Pass(options).run(text); };
}

}  // namespace wisdom::text
