#pragma once

#include "cache.hpp"

namespace wisdom::hub {

/// A download's bytes so far, under a name that no other download writes to: some file systems lack locks, or grant
/// them to all. It starts from what an earlier one left, and is left for the next unless it was moved or removed.
class PartialFile {
 public:
  explicit PartialFile(const fs::path& blob);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path left_, path_;
};

/// The size of the longest partial file of this blob, whoever writes it.
[[nodiscard]] std::uint64_t bytes_so_far(const fs::path& blob);

/// Those that nobody has written to for an hour, as after a kill.
void remove_abandoned(const fs::path& blob);

}  // namespace wisdom::hub
