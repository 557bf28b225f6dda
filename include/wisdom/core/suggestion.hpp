#pragma once

#include <span>
#include <string>
#include <string_view>

/// Advice for a name that the user mistyped: a command, a flag, a key or a value.
namespace wisdom {

/// `Did you mean "batch"?`, or empty if none of the names is near enough to be what was meant.
[[nodiscard]] std::string did_you_mean(std::string_view typed, std::span<const std::string_view> names);

/// The same, followed by all the names.
[[nodiscard]] std::string choose_from(std::string_view typed, std::span<const std::string_view> names);

}  // namespace wisdom
