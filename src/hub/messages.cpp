#include "wisdom/hub/messages.hpp"

#include <fmt/format.h>

#include "cache.hpp"
#include "names.hpp"
#include "wisdom/core/pattern.hpp"

namespace wisdom::hub {
namespace {

/// A worker's error is only text, so its advice is what tells that the file itself needs attention.
constexpr const char* kAdviceOnAccess = "[Pp]ermission|can be written to|To download it again, delete ";
constexpr const char* kAdviceOnDamage = "[Dd]ownload[a-z ]* again";

/// The file whose path starts `text`, if there is one. A snapshot only links to it, and deleting a link frees nothing.
fs::path stored_file(std::string_view text, std::size_t folder_size) {
  std::error_code absent;
  const auto file = fs::canonical(text.substr(0, text.find_first_of(" \n\"':,;)", folder_size)), absent);
  return fs::is_regular_file(file, absent) ? file : fs::path();
}

}  // namespace

std::string with_model_names(std::string_view message) {
  std::string text(message);
  if (!find_pattern(kAdviceOnAccess, text).empty()) return text;
  const bool is_damaged = !find_pattern(kAdviceOnDamage, text).empty();
  fs::path damaged;
  for (const auto& [snapshots, repo] : Cache::opened()) {
    for (auto at = text.find(snapshots); at != std::string::npos; at = text.find(snapshots, at + 1)) {
      if (!is_commit(text.substr(at + snapshots.size(), kSha1Digits))) continue;
      const auto folder_size = snapshots.size() + kSha1Digits;
      if (is_damaged && damaged.empty()) damaged = stored_file(std::string_view(text).substr(at), folder_size);
      text.replace(at, folder_size, repo);
    }
  }
  return damaged.empty() ? text : fmt::format("{}\n  To download it again, delete {}", text, damaged.string());
}

}  // namespace wisdom::hub
