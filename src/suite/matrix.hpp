#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "wisdom/settings/options.hpp"
#include "wisdom/settings/settings.hpp"

/// An entry is a JSON object of settings by flag name, in which a list is an axis.
namespace wisdom::suite {

/// Throws `Fault::input`, with the nearest right key, unless each key is a setting or one of `others`.
void check_keys(const Json& object, std::span<const std::string_view> others,
                std::span<const settings::Option> options);

/// `entry` on top of `defaults`. A null removes a default.
[[nodiscard]] Json with_defaults(const Json& entry, Json defaults);

/// Throws `Fault::input` if there are more than `most`.
[[nodiscard]] std::size_t count_combinations(const Json& entry, std::size_t most);

/// An object for each combination of the entry's settings, the model varying slowest. Throws `Fault::input`.
[[nodiscard]] std::vector<Json> combinations(const Json& entry);

/// Throws `Fault::input`.
[[nodiscard]] Settings read_combination(const Json& combination);

/// An exclusion: values of settings, in which a list is a choice.
class Pattern {
 public:
  /// Throws `Fault::input`.
  explicit Pattern(const Json& pattern);

  /// Whether the settings, as JSON, have every value of the pattern.
  [[nodiscard]] bool matches(const Json& settings) const;

 private:
  std::map<std::string, std::set<Json>> choices_;
};

}  // namespace wisdom::suite
