#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "wisdom/core/files.hpp"
#include "wisdom/record/run.hpp"

namespace wisdom::suite {

/// The files that we wrote in a folder. No other is ever replaced or removed, and no link is followed.
///
/// The list is a hidden file there. A name goes on it before its file is begun, so that a kill leaves none unlisted.
/// Names are relative to the folder.
class OwnedFiles {
 public:
  using Choice = std::function<bool(const fs::path& name)>;

  /// Removes what a kill left of their temporary files. Where there is no list, those of `unlisted_files` are ours.
  explicit OwnedFiles(fs::path folder, const record::Run* resident = nullptr);

  /// What the files were written for: `kRun`, or whatever tells one source of reports from another.
  [[nodiscard]] const std::string& purpose() const { return purpose_; }
  void set_purpose(std::string purpose);
  static constexpr std::string_view kRun = "run";

  [[nodiscard]] bool has(const fs::path& name) const { return names_.contains(name); }
  /// Throws `Fault::input` if writing it would replace what isn't ours, or go through a link.
  void check(const fs::path& name) const;
  /// Likewise for a folder to write in.
  void check_folder(const fs::path& name) const;
  /// Checks it, lists it, makes its folder and returns its path. Several threads may call this.
  fs::path claim(const fs::path& name);
  /// With each folder that this empties.
  void remove(const Choice& chosen);

 private:
  void sweep_temporaries() const;
  void save();

  fs::path folder_;
  std::string purpose_;
  std::set<fs::path> names_;
  bool saved_ = false;  ///< Whether the file holds just these names.
  std::mutex mutex_;
};

/// Whether it is a file, and neither it nor a folder on the way from `folder` is a link.
[[nodiscard]] bool is_plain_file(const fs::path& folder, const fs::path& name);

/// The names in a folder that fit a shell's pattern, in order. A link to a folder has none.
[[nodiscard]] std::vector<fs::path> names_like(const fs::path& folder, const char* pattern);

/// What can be told to be ours in a folder without a list, as version 0.1.0 left them.
/// `resident` is the record that the folder holds, if that has been read already.
[[nodiscard]] std::vector<fs::path> unlisted_files(const fs::path& folder, const record::Run* resident);

}  // namespace wisdom::suite
