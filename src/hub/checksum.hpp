#pragma once

#include <string>

#include "wisdom/core/files.hpp"

namespace wisdom::hub {

enum class Checksum {
  sha256,
  git_blob,         ///< The SHA-1 of a header and the content, as `git hash-object` gives it.
  git_blob_sha256,  ///< The same in a repository whose commits have 64 digits.
};

/// In lower-case hex. Throws `Interrupted`.
[[nodiscard]] std::string checksum_of(const fs::path& path, Checksum kind);

}  // namespace wisdom::hub
