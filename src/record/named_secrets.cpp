#include "named_secrets.hpp"

#include <algorithm>
#include <cctype>

#include "wisdom/core/pattern.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::record {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

bool is_among(std::string_view letters, char letter) { return letters.find(letter) != std::string_view::npos; }

bool is_in_name(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '-'; }

/// The shell's word that begins at `start`, less its quotes. `stops` end it too.
std::string_view word_at(std::string_view text, std::size_t start, std::string_view stops) {
  const auto opened = std::min(text.find_first_not_of("\\\"'", start), text.size());
  if (const auto quote = text.substr(start, opened - start); quote.find_first_of("\"'") != std::string_view::npos)
    return text.substr(opened, text.find(quote, opened) - opened);
  auto end = start;
  while (end < text.size() && !is_among(kBlanks, text[end]) && !is_among(stops, text[end]))
    end += text[end] == '\\' ? 2 : 1;
  const auto word = text.substr(start, end - start);
  // A quote at its end closes a command within the command.
  return word.substr(0, word.find_last_not_of("\"'") + 1);
}

void add_passwords(std::string_view text, std::vector<NamedSecret>& secrets) {
  for (auto at = text.find("://"); at != std::string_view::npos; at = text.find("://", at + 1)) {
    const auto address = text.substr(at, text.find_first_of(kBlanks, at) - at);
    const auto end = address.rfind('@');
    if (end == std::string_view::npos) continue;
    const auto colon = address.find_first_of(":/@", 3);
    // A user without a password is a token.
    const auto start = address[colon] == ':' ? colon + 1 : 3;
    if (address[colon] != '/') secrets.push_back({address.substr(0, start), address.substr(start, end - start)});
  }
}

}  // namespace

bool names_secret(std::string_view name) {
  const auto words = lower(name);
  const bool is_short_password = name.ends_with("_PASS") || name.ends_with("_PWD");
  return (is_short_password ||
          !find_pattern("(keys?|token|secrets?|passw(or)?d|passphrase)($|[^a-z])", words).empty()) &&
         find_pattern("[-_](file|path|dir|limit|ids?|count|size|length|budget|type)$|^-*(max|min|num|no)[-_]", words)
             .empty();
}

std::vector<NamedSecret> find_secrets(std::string_view text) {
  std::vector<NamedSecret> secrets;
  add_passwords(text, secrets);
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = static_cast<std::size_t>(std::ranges::find_if_not(text.substr(start), is_in_name) - text.begin());
    const auto name = text.substr(start, end - start);
    if (end == text.size() || (text[end] != '=' && !(name.starts_with('-') && is_among(kBlanks, text[end])))) continue;
    const auto next = text[end] == '=' ? end + 1 : text.find_first_not_of(kBlanks, end);
    if (next >= text.size() || !names_secret(name)) continue;
    const bool in_query = start > 0 && (text[start - 1] == '?' || text[start - 1] == '&');
    const auto value = word_at(text, next, in_query ? "&#" : "");
    if (text[end] == '=' || !value.starts_with("--"))
      secrets.push_back({text.substr(start, static_cast<std::size_t>(value.begin() - name.begin())), value});
  }
  std::erase_if(secrets, [](const NamedSecret& secret) { return secret.value.empty(); });
  return secrets;
}

}  // namespace wisdom::record
