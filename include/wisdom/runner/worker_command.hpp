#pragma once

#include "wisdom/protocol/settings.hpp"
#include "wisdom/runner/subprocess.hpp"

namespace wisdom::runner {

/// The user's command, split into words as a shell would and run without one; else the back end's program, which is
/// found relative to ours. Throws `Fault::input` for a command that needs a shell.
[[nodiscard]] Command worker_command(const protocol::Settings& settings);

/// The digests of the programs and scripts that --worker names by their paths. Other files may be what it writes.
[[nodiscard]] std::string identify_worker(const protocol::Settings& settings);

/// Throws `Fault::unsupported` if the back end's program, or its interpreter, is not on this machine.
void require_backend(const protocol::Settings& settings);

}  // namespace wisdom::runner
