#pragma once

#include <sys/types.h>

#include "wisdom/protocol/server.hpp"

namespace wisdom::server {

/// The server, as our child. It shares our log and our keeper, so it ends when we do, however that is.
class ServerProcess {
 public:
  ServerProcess(const protocol::ServerPlan& plan, int port);
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;
  /// Asks it to stop, and gives it a moment, so that a client such as `docker run` can pass that on.
  ~ServerProcess();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] Clock::time_point spawned() const { return spawned_; }

  /// If it has ended, or does within `time`, we exit as a shell would, and the front end explains that.
  void follow_if_ended(Duration time = {}) const;

 private:
  [[nodiscard]] std::optional<int> await(Duration time) const;

  pid_t pid_ = 0;
  Clock::time_point spawned_;
};

/// With the port in the place of `settings::kPort`.
[[nodiscard]] std::string with_port(std::string_view text, int port);

}  // namespace wisdom::server
