#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "moses.hpp"
#include "moses_characters.hpp"
#include "strings.hpp"

namespace wisdom::text::moses {
namespace {

/// Which neighbour a token is written against.
enum class Leans { neither, left, right };

std::string unescape(std::string text) {
  // The ampersand is last, lest it start another entity. Older versions of Moses wrote the first three.
  // clang-format off
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kEntities{{
      {"&bar;", "|"}, {"&bra;", "["}, {"&ket;", "]"}, {"&#124;", "|"}, {"&#91;", "["}, {"&#93;", "]"},
      {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}, {"&amp;", "&"}}};
  // clang-format on
  if (text.find('&') == std::string::npos) return text;
  for (const auto& [entity, character] : kEntities) text = replace_all(text, entity, character);
  return text;
}

bool is_made_of(std::string_view token, std::u32string_view characters, unsigned classes = 0) {
  for (std::size_t at = 0; at < token.size();) {
    const auto code = next(token, at);
    if (characters.find(code) == std::u32string_view::npos && (classes_of(code) & classes) == 0) return false;
  }
  return true;
}

char32_t first_of(std::string_view text) {
  std::size_t at = 0;
  return text.empty() ? U' ' : next(text, at);
}

char32_t last_of(std::string_view text) {
  auto at = text.size();
  return text.empty() ? U' ' : previous(text, at);
}

bool is_letter(char32_t code) { return (classes_of(code) & kLetter) != 0; }
bool is_integer(std::string_view token) { return is_made_of(token, U"0123456789"); }

class Joiner {
 public:
  Joiner(std::span<const std::string_view> tokens, std::string_view language) : tokens_(tokens), language_(language) {}

  std::string join() {
    std::string result;
    bool space = false;
    for (std::size_t index = 0; index < tokens_.size(); ++index) {
      const auto token = tokens_[index];
      const bool spaced_in_french = language_ == "fr" && token.size() == 1 && is_made_of(token, U"?!:;\\%");
      const auto side = leaning(index);
      if (spaced_in_french ? index > 0 : space && side != Leans::left) result += ' ';
      result += token;
      space = side != Leans::right;
    }
    return result;
  }

 private:
  Leans leaning(std::size_t index) {
    const auto token = tokens_[index];
    const auto before = index > 0 ? tokens_[index - 1] : std::string_view();
    const auto after = index + 1 < tokens_.size() ? tokens_[index + 1] : std::string_view();
    if (language_ != "ko" && is_cjk(first_of(token))) return is_cjk(last_of(before)) ? Leans::left : Leans::neither;
    if (is_made_of(token, U"([{¿¡", kCurrency)) return Leans::right;
    if (is_made_of(token, U",.?!:;\\%}])")) return Leans::left;
    if (language_ == "en" && token.starts_with('\'') && is_letter(first_of(token.substr(1)))) return Leans::left;
    if (language_ == "cs" && index > 1 && is_integer(token) && ends_in_number_and_mark()) return Leans::left;
    if ((language_ == "fr" || language_ == "it" || language_ == "ga") && token.ends_with('\'') &&
        is_letter(last_of(token.substr(0, token.size() - 1))) && is_letter(first_of(after))) {
      return Leans::right;
    }
    return is_made_of(token, U"'\"„“`") ? quote_leaning(token, before) : Leans::neither;
  }

  /// Czech decimals: sacremoses looks for the number and its mark at the end of the line, wherever the token stands.
  [[nodiscard]] bool ends_in_number_and_mark() const {
    return (tokens_.back() == "." || tokens_.back() == ",") && is_integer(tokens_[tokens_.size() - 2]);
  }

  Leans quote_leaning(std::string_view token, std::string_view before) {
    auto& open = open_quotes_[is_made_of(token, U"„“") ? "\"" : token];
    if (language_ == "cs" && (token == "„" || token == "“")) open = token == "“";
    const bool possessive = language_ == "en" && token == "'" && before.ends_with('s');
    if (possessive && !open) return Leans::left;
    open = !open;
    return open ? Leans::right : Leans::left;
  }

  std::span<const std::string_view> tokens_;
  std::string_view language_;
  std::map<std::string_view, bool> open_quotes_;
};

}  // namespace

std::string detokenize(std::string_view tokens, std::string_view language) {
  std::string padded = " ";
  for (const auto token : split_words(tokens)) padded.append(token).append(" ");
  const auto text = unescape(replace_all(padded, " @-@ ", "-"));
  const auto words = split_at_spaces(text);
  return Joiner(words, language).join();
}

}  // namespace wisdom::text::moses
