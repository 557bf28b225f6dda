#pragma once

#include <optional>
#include <string>

#include "wisdom/core/files.hpp"
#include "wisdom/core/units.hpp"

/// The variables that Python's hub client reads, with its defaults.
namespace wisdom::hub::environment {

/// Absolute.
[[nodiscard]] fs::path cache_folder();
[[nodiscard]] bool offline();
[[nodiscard]] bool symlinks_disabled();

/// May hold a password, so it must never be shown.
[[nodiscard]] std::string endpoint();
/// Empty when there is none to send.
[[nodiscard]] std::string token();
/// The name of its variable, or the path of its file.
[[nodiscard]] std::string token_source();

[[nodiscard]] Duration etag_timeout();
[[nodiscard]] Duration download_timeout();

struct Certificates {
  std::optional<std::string> file;
  std::optional<std::string> folder;
};

[[nodiscard]] Certificates certificates();

}  // namespace wisdom::hub::environment
