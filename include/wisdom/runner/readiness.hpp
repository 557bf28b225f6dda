#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

/// Which back ends can run here.
namespace wisdom::runner {

/// Those whose program or adapter lies beside ours. It starts none.
[[nodiscard]] std::vector<std::string> installed_backends();

struct BackendState {
  std::string name;
  std::map<std::string, std::string> versions;  ///< By library.
  std::optional<std::string> problem;           ///< Why it cannot run, and what to do.
};

/// Starts each native worker for its hello, and asks `python` for its packages, which it doesn't import.
[[nodiscard]] std::vector<BackendState> check_backends(const std::optional<std::string>& python);

}  // namespace wisdom::runner
