#pragma once

#include <vector>

#include "wisdom/protocol/settings.hpp"

/// An entry is a JSON object of settings by flag name, in which a list is an axis.
namespace wisdom::suite {

/// Throws `Fault::input`, with the nearest right key, unless each key is a setting or one of `others`.
void check_keys(const Json& object, std::span<const std::string_view> others,
                std::span<const protocol::Option> options);

/// `entry` on top of `defaults`. A null removes a default.
[[nodiscard]] Json with_defaults(const Json& entry, Json defaults);

/// An object for each combination of the entry's settings, the model varying slowest. Throws `Fault::input` if there
/// are more than `most`.
[[nodiscard]] std::vector<Json> combinations(const Json& entry, std::size_t most);

/// Throws `Fault::input`.
[[nodiscard]] protocol::Settings read_combination(const Json& combination);

/// Whether the settings have every value of the pattern, in which a list is a choice. Throws `Fault::input`.
[[nodiscard]] bool matches(const protocol::Settings& settings, const Json& pattern);

}  // namespace wisdom::suite
