#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "endpoint.hpp"
#include "wisdom/core/error.hpp"

namespace wisdom::hub {

/// Why an exchange did not run to its end.
struct Breakdown {
  enum class Kind { connection, certificate, other };

  Kind kind = Kind::connection;
  std::string cause;
};

struct Reply {
  long status = 0;
  std::map<std::string, std::string> headers;  ///< By lower-case name.
  std::string redirect;                        ///< Where a redirect leads, as a whole URL.
  std::optional<Breakdown> breakdown;

  /// Empty when absent.
  [[nodiscard]] std::string header(const std::string& name) const;
  /// Whether the same request may fare better later.
  [[nodiscard]] bool worth_retrying() const;
  /// How long the server asks us to stay away.
  [[nodiscard]] std::optional<std::uint64_t> hint_seconds() const;
};

/// The digits that `text` starts with.
[[nodiscard]] std::optional<std::uint64_t> leading_number(std::string_view text);

/// Puts a failed request into words. `what` is the message's first line.
[[nodiscard]] Error explain(const Reply& reply, const Endpoint& endpoint, std::string_view what);

}  // namespace wisdom::hub
