#pragma once

#include <set>

#include "wisdom/record/run.hpp"
#include "wisdom/runner/session.hpp"

namespace wisdom::runner {

/// Leaves the page cache as `--cache` asks, before each process of a case.
class PageCacheState {
 public:
  PageCacheState() = default;
  PageCacheState(std::string mode, std::vector<fs::path> model_files);

  [[nodiscard]] const std::vector<fs::path>& model_files() const { return model_files_; }

  /// Whether an untimed process must first show which libraries there are to evict.
  [[nodiscard]] bool needs_survey() const { return mode_ == "all-cold" && !surveyed_; }

  /// Before that process's hello. It keeps the paths that the worker says it opened.
  void listen_to(Session& session);

  /// After its first answer. It keeps the files that its processes map.
  void finish_survey(Session& session);

  /// Warms or evicts, and tells the process how much is then in memory.
  void ready(record::Process& process) const;

  /// Adds how cold the processes' starts were.
  void describe(record::Case& result) const;

 private:
  std::string mode_;
  std::vector<fs::path> model_files_;
  std::set<fs::path> libraries_;
  bool surveyed_ = false;
};

}  // namespace wisdom::runner
