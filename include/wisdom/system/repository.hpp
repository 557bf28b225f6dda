#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wisdom/core/files.hpp"
#include "wisdom/system/subprocess.hpp"

namespace wisdom::system {

/// The commit of the git checkout that holds this file or folder, if one does.
[[nodiscard]] std::optional<std::string> commit_at(const fs::path& path);

/// The words, without the variables by which a git hook would point them at the user's index.
[[nodiscard]] Command apart_from_git_hooks(const std::vector<std::string>& words);

struct Commit {
  std::string hash, subject;
};

/// A git checkout, which is only read. Paths are relative to its top. Every method throws `Fault::input`.
class Repository {
 public:
  /// The one that holds this folder.
  explicit Repository(const fs::path& folder);

  [[nodiscard]] const fs::path& top() const { return top_; }
  /// For a branch, tag, hash or expression, as the user typed it.
  [[nodiscard]] Commit commit_named(const std::string& ref) const;
  /// From `oldest` to `newest`, each the first parent of the next.
  [[nodiscard]] std::vector<Commit> first_parents(const std::string& oldest, const std::string& newest) const;

  /// Ignored or not. A folder stands for all in it.
  [[nodiscard]] std::vector<fs::path> untracked() const;
  [[nodiscard]] bool tracks(const fs::path& path) const;
  /// The commit's files that are different or gone in `other`, or without that in the working tree.
  [[nodiscard]] std::vector<fs::path> changed_files(const std::string& commit,
                                                    const std::optional<std::string>& other) const;
  /// Those of the commit, each with the commit that it is pinned to.
  [[nodiscard]] std::map<fs::path, std::string> submodules(const std::string& commit) const;

  /// Runs git here, with no hooks.
  [[nodiscard]] Command command(const std::vector<std::string>& words) const;

 private:
  [[nodiscard]] Finished attempt(const std::vector<std::string>& words) const;
  /// What it prints, parted at each NUL.
  [[nodiscard]] std::vector<std::string> fields(const std::vector<std::string>& words) const;
  [[nodiscard]] bool is_shallow() const;

  fs::path top_;
};

}  // namespace wisdom::system
