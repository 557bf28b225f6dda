#include "names.hpp"

#include <algorithm>
#include <cctype>

#include "wisdom/core/files.hpp"

namespace wisdom::hub {
namespace {

constexpr std::size_t kMaxRepoPart = 96;

bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_repo_part(std::string_view part) {
  const auto is_word = [](unsigned char letter) { return letter < 0x80 && (std::isalnum(letter) || letter == '_'); };
  if (part.empty() || part.size() > kMaxRepoPart || !is_word(part.front()) || !is_word(part.back())) return false;
  return std::ranges::all_of(part, [&](char letter) { return is_word(letter) || letter == '-' || letter == '.'; });
}

}  // namespace

bool is_repo_id(std::string_view text) {
  constexpr auto kNone = std::string_view::npos;
  if (text.find("--") != kNone || text.find("..") != kNone || text.ends_with(".git")) return false;
  const auto slash = text.find('/');
  if (slash == kNone) return is_repo_part(text);
  return is_repo_part(text.substr(0, slash)) && is_repo_part(text.substr(slash + 1));
}

bool is_commit(std::string_view text) { return is_etag(text); }

bool is_etag(std::string_view text) { return is_hex(text, kSha1Digits) || is_hex(text, kSha256Digits); }

}  // namespace wisdom::hub
