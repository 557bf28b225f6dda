#include <array>
#include <utility>

#include "parts.hpp"
#include "unicode.hpp"

namespace wisdom::text {
namespace {

using Repair = std::pair<std::string_view, std::string_view>;

constexpr std::array<Repair, 10> kRepairs{{{" .", "."},
                                           {" ?", "?"},
                                           {" !", "!"},
                                           {" ,", ","},
                                           {" ' ", "'"},
                                           {" n't", "n't"},
                                           {" 'm", "'m"},
                                           {" 's", "'s"},
                                           {" 've", "'ve"},
                                           {" 're", "'re"}}};

}  // namespace

std::string clean_up_spaces(std::string text) {
  for (const auto& [from, to] : kRepairs) text = replace_all(text, from, to);
  return text;
}

Decoder make_wordpiece_decoder(const Section& declared) {
  return [prefix = declared["prefix"].text(), clean = declared["cleanup"].flag_or(true)](Tokens tokens) {
    std::string text;
    for (const auto& token : tokens) {
      std::string piece(token);
      if (&token != tokens.data()) token.starts_with(prefix) ? piece.erase(0, prefix.size()) : piece.insert(0, " ");
      text += clean ? replace_all(clean_up_spaces(piece), " do not", " don't") : piece;
    }
    return text;
  };
}

}  // namespace wisdom::text
