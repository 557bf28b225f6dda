#pragma once

#include "wisdom/core/units.hpp"

namespace wisdom {

/// Thrown where a wait is cut short by SIGINT or SIGTERM. Not a `std::exception`, so that no handler of
/// errors mistakes it for one.
struct Interrupted {};

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, so that what was measured can be saved.
void catch_interrupts();

[[nodiscard]] bool interrupted();
void throw_if_interrupted();

/// How often we went on after being suspended, as by Ctrl-Z. A time that spans one of those is wrong.
[[nodiscard]] int times_resumed();

/// A clock for timeouts, which stands still while we are suspended. The time since it was last read before a suspension
/// is lost too, so read it at least once a second while waiting.
[[nodiscard]] Clock::time_point awake_now();

/// Becomes readable at an interrupt, for `poll`. It is -1, which `poll` ignores, before `catch_interrupts`.
[[nodiscard]] int interrupt_descriptor();

/// Throws `Interrupted` rather than sleep on.
void sleep_for(Duration duration);

}  // namespace wisdom
