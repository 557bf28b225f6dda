#pragma once

#include <string_view>
#include <vector>

namespace wisdom::record {

/// Views of the text in which it was found.
struct NamedSecret {
  std::string_view lead;   ///< What names it: "--api-key ", "TOKEN=", "://user:".
  std::string_view value;  ///< It follows the lead at once. It may be a reference, as "$KEY" is.
};

/// "API_KEY", "--hf-token" and "PGPASSWORD" do, but not "--max-tokens" or "--key-file".
[[nodiscard]] bool names_secret(std::string_view name);

/// In a command, whatever its quoting, or in an address.
[[nodiscard]] std::vector<NamedSecret> find_secrets(std::string_view text);

}  // namespace wisdom::record
