#pragma once

#include <array>

#include "wisdom/settings/settings.hpp"
#include "wisdom/system/subprocess.hpp"

namespace wisdom::backends {

/// Each is set to `--threads`, since libraries size their pools as they load, before a worker hears of its settings.
inline constexpr std::array kThreadVariables{"OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"};

/// As a path, or on PATH.
[[nodiscard]] bool is_installed(const fs::path& program);

/// The user's command, split into words as a shell would and run without one; else the back end's program, which is
/// found relative to ours. Throws `Fault::input` for a command that needs a shell.
[[nodiscard]] system::Command worker_command(const Settings& settings);

/// The digests of the programs and scripts that --worker names by their paths. Other files may be what it writes.
[[nodiscard]] std::string identify_worker(const Settings& settings);

/// Throws `Fault::unsupported` if the back end's program, or its interpreter, is not on this machine.
void require_backend(const Settings& settings);

}  // namespace wisdom::backends
