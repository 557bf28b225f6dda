#include "wisdom/record/credentials.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace wisdom::record {
namespace {

constexpr std::string_view kHidden = "[token]";
/// A shorter one may be an ordinary word or number.
constexpr std::size_t kShortestSecret = 12;
constexpr std::ptrdiff_t kShortestHubToken = 33;

std::vector<std::string>& known_secrets() {
  static std::vector<std::string> secrets;
  return secrets;
}

}  // namespace

void hide_credentials(const std::vector<std::string>& secrets) {
  for (const auto& secret : secrets) {
    if (secret.size() >= kShortestSecret) known_secrets().push_back(secret);
  }
}

std::string without_credentials(std::string text) {
  for (const auto& secret : known_secrets()) {
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at)) {
      text.replace(at, secret.size(), kHidden);
    }
  }
  for (auto at = text.find("hf_"); at != std::string::npos; at = text.find("hf_", at + 1)) {
    const auto start = text.begin() + static_cast<std::ptrdiff_t>(at);
    const auto end = std::find_if_not(start + 3, text.end(), [](unsigned char c) { return std::isalnum(c) != 0; });
    if (end - start >= kShortestHubToken) text.replace(start, end, kHidden);
  }
  return text;
}

void keep_end(std::string& log, std::size_t bytes) {
  if (log.size() <= bytes) return;
  const auto cut = log.size() - bytes;
  log.replace(0, std::min(log.find_first_of(" \t\r\n\"',", cut), cut + bytes / 2), "…");
}

}  // namespace wisdom::record
