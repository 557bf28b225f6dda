#include "wisdom/system/repository.hpp"

#include "wisdom/core/unicode.hpp"
#include "wisdom/system/subprocess.hpp"

namespace wisdom::system {

std::optional<std::string> commit_at(const fs::path& path) {
  const auto folder = fs::is_directory(path) ? path : fs::absolute(path).parent_path();
  const auto [in_repository, head] =
      run_to_end({{"git", "-C", folder, "rev-parse", "--verify", "HEAD"}}, std::chrono::seconds(2));
  return in_repository ? std::optional<std::string>(trim(head)) : std::nullopt;
}

}  // namespace wisdom::system
