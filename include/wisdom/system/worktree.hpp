#pragma once

#include "wisdom/system/repository.hpp"

namespace wisdom::system {

/// A commit's files in a temporary git worktree in our cache, with those of its submodules that the checkout has.
/// If we are killed, the next one to be made removes it.
class Worktree {
 public:
  /// Throws `Fault::input` or `Interrupted`.
  Worktree(const Repository& repository, const std::string& commit);
  Worktree(const Worktree&) = delete;
  Worktree& operator=(const Worktree&) = delete;
  ~Worktree();

  [[nodiscard]] const fs::path& top() const { return top_; }

 private:
  void add(const Repository& repository, const std::string& commit, const fs::path& place) const;

  fs::path folder_;  ///< It holds the tree, and the list of what git must be told to forget.
  fs::path top_;
  Descriptor lock_;
};

/// Tells whether anyone has opened one of these files since it was made.
class OpenWatch {
 public:
  explicit OpenWatch(const std::vector<fs::path>& files);

  /// False too if the kernel would not watch them all.
  [[nodiscard]] bool surely_none_opened() const;

 private:
  Descriptor events_;
};

}  // namespace wisdom::system
