#pragma once

#include <span>
#include <string_view>

#include "wisdom/protocol/settings.hpp"

/// Which settings mean something to which back end.
namespace wisdom::protocol {

/// The back end that is given, else the one that `--script` or the model's extension implies; "worker" for `--worker`.
[[nodiscard]] std::string_view backend_of(const Settings& settings);

[[nodiscard]] bool runs_in_python(std::string_view backend);

/// The first flag among the settings that the native engine cannot obey but transformers can, or nothing.
[[nodiscard]] std::string_view flag_for_python(const Settings& settings);

/// Throws `Fault::input` for a setting that the back end would ignore.
void check_backend(const Settings& settings);

/// The same for the task, which an engine may know only once it has read the model's files.
void check_task(const Settings& settings, Fault fault);

/// For cases that come from one command: a setting that some of their back ends take is removed from the others,
/// so that `--backend libtorch,transformers --python P` is no contradiction.
void share_out(std::span<Settings> cases);

}  // namespace wisdom::protocol
