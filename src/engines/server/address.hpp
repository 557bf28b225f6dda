#pragma once

#include <string>
#include <string_view>

namespace wisdom::server {

/// Where a server is. It is parsed by libcurl, so that it can't mean one host to us and another to libcurl.
class Address {
 public:
  /// Throws `Fault::input`.
  explicit Address(const std::string& url);

  /// As the user gave it.
  [[nodiscard]] std::string path() const { return path_; }
  /// On the same server, with the user, password and query that were given.
  [[nodiscard]] std::string url_of(std::string_view path) const;
  /// "127.0.0.1:8000"
  [[nodiscard]] std::string name() const;
  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] bool is_loopback() const;
  /// Opens a connection and closes it, having sent nothing.
  [[nodiscard]] bool accepts_connections() const;

 private:
  std::string origin_, host_, path_, query_;
  int port_ = 0;
};

/// On 127.0.0.1.
[[nodiscard]] int free_port();

}  // namespace wisdom::server
