#pragma once

#include <string>

namespace wisdom::hub {

/// The hub's address, with the credentials kept apart so that no URL holds them.
struct Endpoint {
  std::string origin;  ///< Scheme, host and port: safe to show.
  std::string path;    ///< Without a final slash.
  std::string user;
  std::string password;
  std::string token;
  bool token_refused = false;  ///< It is then no longer sent.

  /// Whether `url` has the same scheme, host and port, and so may see the credentials.
  [[nodiscard]] bool serves(const std::string& url) const;
  /// Also the hub itself, to which a mirror may redirect.
  [[nodiscard]] bool may_see_token(const std::string& url) const;
  [[nodiscard]] std::string file_url(const std::string& repo, const std::string& revision,
                                     const std::string& name) const;
  [[nodiscard]] std::string listing_url(const std::string& repo, const std::string& revision) const;
  /// A server's text without our credentials or control characters, cut to a line or two.
  [[nodiscard]] std::string fit_to_show(std::string text) const;
};

/// From HF_ENDPOINT and the token's variables.
[[nodiscard]] Endpoint read_endpoint();

}  // namespace wisdom::hub
