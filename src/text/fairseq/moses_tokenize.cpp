#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "moses.hpp"
#include "moses_characters.hpp"
#include "strings.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::text::moses {
namespace {

constexpr unsigned kAlphabetic = kLetter | kIndicSign;

/// What a rule wants on one side of a punctuation mark.
struct Side {
  unsigned classes = 0;  ///< With none, the rule doesn't look that way.
  bool inside = true;
  char32_t exactly = 0;

  [[nodiscard]] bool looks() const { return classes != 0; }
  [[nodiscard]] bool takes(char32_t code) const {
    return ((classes_of(code) & classes) != 0) == inside && (exactly == 0 || code == exactly);
  }
};

constexpr Side kAnything;
constexpr Side kAlpha{kAlphabetic}, kNotAlpha{kAlphabetic, false};
constexpr Side kNumeric{kNumber}, kNotNumeric{kNumber, false};

/// Respells each `mark` between such neighbours. As in a regular expression, a character that one match has looked at
/// is no part of the next, so that "a'b'c" needs more than one rule.
void respell(std::string& text, Side left, char mark, Side right, std::string_view spelling) {
  std::string result;
  std::size_t copied = 0;
  std::size_t free_from = 0;
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1)) {
    auto start = at;
    auto end = at + 1;
    if (left.looks() && (start == 0 || !left.takes(previous(text, start)))) continue;
    if (right.looks() && (end == text.size() || !right.takes(next(text, end)))) continue;
    if (start < free_from) continue;
    result.append(text, copied, at - copied).append(spelling);
    copied = at + 1;
    free_from = end;
  }
  if (copied > 0) text.replace(0, copied, result);
}

/// The number of spaces that remain matters to `respell`, so control characters go after the squeeze.
std::string clean(std::string_view text) {
  std::string result;
  for (const auto word : split_words(text)) {
    for (const char byte : word) {
      if (static_cast<unsigned char>(byte) >= ' ') result += byte;
    }
    result += ' ';
  }
  return std::string(trim(result));
}

/// Sets apart symbols, runs of dots and, on request, the hyphens inside words.
std::string pad(std::string_view text, unsigned letters, bool dash_splits) {
  const auto alphanumeric = [&](char32_t code) { return (classes_of(code) & (letters | kDigit)) != 0; };
  std::string result;
  char32_t before = ' ';
  for (std::size_t at = 0; at < text.size();) {
    const auto start = at;
    const auto code = next(text, at);
    if (auto ahead = at;
        code == '-' && dash_splits && alphanumeric(before) && at < text.size() && alphanumeric(next(text, ahead))) {
      result += " @-@ ";
    } else if (code == '.' && text.substr(at).starts_with('.')) {
      at = std::min(text.find_first_not_of('.', at), text.size());
      result.append(" ").append(text.substr(start, at - start)).append(" ");
    } else if (alphanumeric(code) || std::u32string_view(U" .'`,-").find(code) != std::u32string_view::npos) {
      result += text.substr(start, at - start);
    } else {
      result.append(" ").append(text.substr(start, at - start)).append(" ");
    }
    before = code;
  }
  return result;
}

void split_commas(std::string& text) {
  respell(text, kNotNumeric, ',', kAnything, " , ");
  respell(text, kAnything, ',', kNotNumeric, " , ");
  if (auto at = text.size() - 1; text.size() > 1 && text.ends_with(',') && kNumeric.takes(previous(text, at))) {
    text.replace(text.size() - 1, 1, " , ");
  }
}

void split_apostrophes(std::string& text, std::string_view language) {
  const bool english = language == "en";
  if (!english && language != "fr" && language != "it") {
    respell(text, kAnything, '\'', kAnything, " ' ");
    return;
  }
  respell(text, kNotAlpha, '\'', kNotAlpha, " ' ");
  respell(text, english ? Side{kAlphabetic | kNumber, false} : kNotAlpha, '\'', kAlpha, " ' ");
  respell(text, kAlpha, '\'', kNotAlpha, " ' ");
  respell(text, kAlpha, '\'', kAlpha, english ? " '" : "' ");
  if (english) respell(text, kNumeric, '\'', {kLetter, true, U's'}, " '");
}

bool has_any(std::string_view text, unsigned classes) {
  for (std::size_t at = 0; at < text.size();) {
    if ((classes_of(next(text, at)) & classes) != 0) return true;
  }
  return false;
}

/// Whether the full stop after `stem` belongs to it. `following` is the next word, if there is one.
bool keeps_full_stop(std::string_view stem, std::string_view following, const Prefixes& prefixes, unsigned letters) {
  if (stem.empty() || stem.ends_with('.')) return true;
  if (stem.find('.') != std::string_view::npos && has_any(stem, letters)) return true;
  std::size_t at = 0;
  const char32_t initial = following.empty() ? U' ' : next(following, at);
  if ((classes_of(initial) & kLowerCase) != 0) return true;
  if (prefixes.before_numbers.contains(stem)) return initial >= '0' && initial <= '9';
  return prefixes.always.contains(stem);
}

std::string split_full_stops(std::string_view text, const Prefixes& prefixes, unsigned letters) {
  const auto words = split_at_spaces(text);
  std::string result;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (index > 0) result += ' ';
    const auto word = words[index];
    result += word;
    const auto following = index + 1 < words.size() ? words[index + 1] : std::string_view();
    if (word.ends_with('.') && !keeps_full_stop(word.substr(0, word.size() - 1), following, prefixes, letters)) {
      result.insert(result.size() - 1, " ");
    }
  }
  if (result.ends_with(".'")) {
    result.resize(result.size() - 2);
    result += result.empty() || result.ends_with(' ') ? ". '" : " . '";
  }
  return result;
}

std::string escape(std::string_view text) {
  constexpr std::string_view kSpecial = "&|<>'\"[]";
  constexpr std::array kEntities{"&amp;", "&#124;", "&lt;", "&gt;", "&apos;", "&quot;", "&#91;", "&#93;"};
  std::string result;
  for (const char byte : text) {
    if (const auto which = kSpecial.find(byte); which != std::string_view::npos) {
      result += kEntities[which];
    } else {
      result += byte;
    }
  }
  return result;
}

}  // namespace

std::string tokenize(std::string_view text, const Rules& rules) {
  const auto letters = kAlphabetic | scripts_of(rules.language);
  auto padded = pad(clean(text), letters, rules.dash_splits);
  split_commas(padded);
  split_apostrophes(padded, rules.language);
  return escape(split_full_stops(padded, rules.prefixes, letters));
}

}  // namespace wisdom::text::moses
