#pragma once

#include "wisdom/tune/tune.hpp"

/// The ways that need no conversion.
namespace wisdom::tune {

/// The baseline's settings, with those of the way. Throws `Fault::input`.
[[nodiscard]] Settings settings_of(const Way& way, const Settings& baseline);

/// A way of `--try`. A script or worker chooses its own precision, so it is not asked for the stored one.
[[nodiscard]] Way fitted_to(const Settings& baseline, Way way);

/// A warning for each that may have been meant as several.
[[nodiscard]] std::vector<std::string> doubts_on(std::span<const Way> tries);

/// Other precisions and runtimes for the files that this ok case ran.
[[nodiscard]] std::vector<Way> ways_without_conversion(const record::Case& baseline);

/// The native engine, if the baseline is another that runs weights.
[[nodiscard]] std::optional<Way> native_way(const record::Case& baseline);

/// Those worth a try, where this case obeys `--threads`.
[[nodiscard]] std::vector<int> fewer_threads(const record::Case& result);

/// A sentence on the settings that this winner needs, if its files alone are not enough.
[[nodiscard]] std::optional<std::string> changes_to_deploy(const Way& winner, const Settings& settings);

[[nodiscard]] bool processor_has_bf16();

}  // namespace wisdom::tune
