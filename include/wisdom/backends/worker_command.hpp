#pragma once

#include <array>

#include "wisdom/settings/settings.hpp"
#include "wisdom/system/subprocess.hpp"

namespace wisdom::backends {

/// Each is set to `--threads`, since libraries size their pools as they load, before a worker hears of its settings.
inline constexpr std::array kThreadVariables{"OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"};

/// As a path, or on PATH.
[[nodiscard]] bool is_installed(const fs::path& program);

/// Into words, as a shell would, though `settings::kPort` stays. Throws `Fault::input` for one that needs a shell.
[[nodiscard]] std::vector<std::string> split_command(std::string_view flag, const std::string& command);

/// The words of `--worker` or `--serve`, or none.
[[nodiscard]] std::vector<std::string> own_command(const Settings& settings);

/// Those of `--env`, in place of any of the same name.
void add_variables(const Settings& settings, std::map<std::string, std::string>& environment);

/// Those of our variables that a worker inherits, and by which a known library or the allocator runs faster or slower.
[[nodiscard]] std::map<std::string, std::string> inherited_tuning(const Settings& settings);

/// Whether it is a file in a language that needs no build.
[[nodiscard]] bool is_script(const fs::path& file);

/// The user's worker, which runs without a shell; else the back end's program, which is found relative to ours.
[[nodiscard]] system::Command worker_command(const Settings& settings);

/// The digests of the programs and scripts that `own_command` names by their paths. Other files may be what it writes.
[[nodiscard]] std::string identify_worker(const Settings& settings);

/// Throws `Fault::unsupported` if the back end's program, or its interpreter, is not on this machine.
void require_backend(const Settings& settings);

}  // namespace wisdom::backends
