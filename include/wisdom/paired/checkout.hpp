#pragma once

#include "wisdom/runner/measurement.hpp"
#include "wisdom/system/worktree.hpp"

namespace wisdom::paired {

inline constexpr std::string_view kSameFiles =
    "Both sides ran the same files, apart from any that are new: the base read no file that has changed since. If a "
    "change should matter here, let --setup build or install it in the worktree.";

/// A commit that cannot be measured: its set-up failed, or it lacks a file that the flags name.
class UnfitCommit : public Error {
 public:
  UnfitCommit(std::string_view what, std::string_view cause, std::string_view advice)
      : Error(Fault::input, what, cause, advice) {}
};

/// A job as it would be at another commit: with that commit's code and model, and the working tree's inputs.
class Checkout {
 public:
  /// Makes a worktree, and runs `setup` there. `other` is the commit that this one will be held against, if that isn't
  /// the working tree. Throws `UnfitCommit`, another `Fault::input` or `Interrupted`.
  Checkout(const system::Repository& repository, const system::Commit& commit, const runner::Job& job,
           const std::optional<std::string>& setup, const std::optional<std::string>& other = {});

  [[nodiscard]] const runner::Job& job() const { return job_; }

  /// Gives the result its settings back as the user typed them, and warns if it cannot have run this commit's code.
  void review(record::Case& result) const;
  /// Warns if the working tree's result ran code from this worktree.
  void review_other(record::Case& result) const;
  /// Whether nothing has read any file in which this commit differs from the other.
  [[nodiscard]] bool ran_nothing_of_its_own() const { return watch_.surely_none_opened(); }

 private:
  void set_up(const std::string& command) const;
  void share_untracked();
  void share(const fs::path& path, std::span<const fs::path> scripts);
  void move_paths();
  [[nodiscard]] std::optional<fs::path> in_repository(const fs::path& path) const;
  [[nodiscard]] std::string moved(const std::string& path) const;
  [[nodiscard]] std::string moved_within(const std::string& word) const;

  const system::Repository& repository_;
  system::Commit commit_;
  Settings typed_;
  system::Worktree tree_;
  system::OpenWatch watch_;
  runner::Job job_;
  std::vector<std::string> notes_;
  std::vector<std::string> own_folders_;  ///< That stand where the user has untracked ones.
};

}  // namespace wisdom::paired
