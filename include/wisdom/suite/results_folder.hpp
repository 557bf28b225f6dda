#pragma once

#include <optional>
#include <string>

#include "wisdom/core/files.hpp"
#include "wisdom/record/run.hpp"

namespace wisdom::suite {

/// A folder for results that can be written to, and that no other run uses while this object lives.
///
/// Each case is saved under `cases/` as it ends, so that a kill loses none. `run.json` takes them over at the end.
class ResultsFolder {
 public:
  /// Without a `chosen` one, a new `results/<name>/<time>`. Throws `Fault::input`.
  ResultsFolder(const std::optional<std::string>& chosen, std::string_view name);

  /// Absolute.
  [[nodiscard]] const fs::path& path() const { return path_; }
  /// As the user knows it.
  [[nodiscard]] const fs::path& shown() const { return shown_; }

  /// Throws `Fault::input` if something of that name is there, and is no folder that can be written to.
  void check_subfolder(std::string_view name) const;

  [[nodiscard]] bool is_used() const;
  /// Returns the case as any later reader will find it.
  [[nodiscard]] record::Case save(const record::Case& result) const;
  /// Adds to the case's log, and returns the file's name within the folder, if it could be made.
  [[nodiscard]] std::optional<std::string> add_log(const std::string& id, std::string_view text) const;
  /// Replaces the case's trace, and returns the file's name within the folder.
  [[nodiscard]] std::string write_trace(const record::Case& result, std::string text) const;

  /// Writes `run.json`, and `failed.json` if cases that have their source failed. Removes the earlier reports.
  void write_record(const record::Run& run) const;
  /// Removes what an earlier run wrote, and nothing else.
  void clear() const;

 private:
  void remove_reports() const;

  fs::path shown_, path_;
  Descriptor lock_;
};

/// The folder's `run.json`, if it has one, with the cases that were saved since in place of those with their ids.
[[nodiscard]] record::Run read_saved(const fs::path& folder);

}  // namespace wisdom::suite
