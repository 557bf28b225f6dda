#include "memo.hpp"

#include <fstream>

namespace wisdom::hub {
namespace {

/// Empty, which no stream opens, for a user without a home.
fs::path path_of(const fs::path& key) {
  try {
    return user_cache_folder() / "wisdom-bench" / key;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void remember(const fs::path& key, std::string_view line) {
  const auto path = path_of(key);
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream(path) << line << '\n';
}

std::optional<std::string> recall(const fs::path& key) {
  std::ifstream file(path_of(key));
  if (std::string line; std::getline(file, line)) return line;
  return std::nullopt;
}

}  // namespace wisdom::hub
