#pragma once

#include <optional>
#include <span>
#include <string>

#include "wisdom/record/run.hpp"
#include "wisdom/suite/owned_files.hpp"

namespace wisdom::suite {

/// A folder for results that can be written to, and that no other run uses while this object lives.
///
/// Each case is saved under `cases/` as it ends, so that a kill loses none. `run.json` takes them over at the end.
class ResultsFolder {
 public:
  /// Without a `chosen` one, a new `results/<name>/<time>`. Throws `Fault::input`. `resident` is as for
  /// `unlisted_files`.
  ResultsFolder(const std::optional<std::string>& chosen, std::string_view name, const record::Run* resident = nullptr);

  /// Absolute.
  [[nodiscard]] const fs::path& path() const { return path_; }
  /// As the user knows it.
  [[nodiscard]] const fs::path& shown() const { return shown_; }
  /// Whatever is written here is claimed from these.
  [[nodiscard]] OwnedFiles& files() { return *files_; }

  /// Throws `Fault::input` unless the record of these cases, and all that goes with it, can be written.
  void check_room(const record::Run& run);
  [[nodiscard]] bool is_used() const;

  /// Marks the earlier run as one to be removed, which `begin` does.
  void replace_earlier();
  /// Until `begin`, nothing is written, and `require_begun` throws.
  void protect_earlier() { protected_ = true; }
  /// What the run starts from.
  [[nodiscard]] record::Run earlier() const;
  /// Call it once a model has been measured. Up to then, a slip in the command costs no earlier result.
  void begin();
  /// Throws `Fault::input` if none was, and an earlier run is therefore kept. It tells how `cases` failed.
  void require_begun(std::span<const record::Case> cases);

  /// Returns the case as any later reader will find it.
  [[nodiscard]] record::Case save(const record::Case& result);
  /// Adds to the case's log, and returns the file's name within the folder, if it could be made.
  [[nodiscard]] std::optional<std::string> add_log(const std::string& id, std::string_view text);
  /// Replaces the case's trace, and returns the file's name within the folder.
  [[nodiscard]] std::string write_trace(const record::Case& result, std::string text);

  /// Writes `run.json`, and `failed.json` if cases that have their source failed, unless that name is the user's.
  /// Removes the earlier reports.
  void write_record(const record::Run& run);

 private:
  /// Until `write_record`, readers refuse the folder.
  void mark_unfinished();
  void remove_reports();

  fs::path shown_, path_;
  Descriptor lock_;
  std::optional<OwnedFiles> files_;
  bool replacing_ = false;
  bool protected_ = false;
  bool begun_ = false;
  std::vector<std::function<void()>> postponed_;  ///< Writes that wait for `begin`.
};

inline constexpr const char* kFailedName = "failed.json";

/// Whether it got far enough to say something about its model, and not only about the command.
[[nodiscard]] bool was_measured(const record::Case& result);

/// The folder's `run.json`, if it has one, with the cases that were saved since in place of those with their ids.
[[nodiscard]] record::Run read_saved(const fs::path& folder);

}  // namespace wisdom::suite
