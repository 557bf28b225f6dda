#pragma once

#include <string>
#include <vector>

namespace wisdom::hub {

/// Each token that is set or saved, whether or not it is the one in use, and the "user:password" of HF_ENDPOINT.
[[nodiscard]] std::vector<std::string> credentials();

}  // namespace wisdom::hub
