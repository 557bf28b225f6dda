#pragma once

/// The worker that starts a server, and is its client.
namespace wisdom::server {

/// Obeys the front end until it says quit or goes away, and returns the exit code.
[[nodiscard]] int serve();

}  // namespace wisdom::server
