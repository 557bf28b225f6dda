#pragma once

#include <optional>
#include <string>

#include "wisdom/core/files.hpp"

namespace wisdom::hub {

/// How the environment's variables set up the hub. It holds no credential, so all of it may be shown.
struct Access {
  fs::path cache;
  std::optional<std::string> endpoint;  ///< Scheme, host and port. Empty where HF_ENDPOINT is malformed.
  bool has_token = false;
  bool offline = false;
};

/// The file of the certificates that HTTPS trusts.
[[nodiscard]] std::optional<std::string> certificate_file();

/// Makes no request.
[[nodiscard]] Access read_access();

}  // namespace wisdom::hub
