#pragma once

#include "wisdom/metrics/summary.hpp"
#include "wisdom/report/table.hpp"

/// What the terminal and the page both say about a profile. A table with nothing to show has no rows.
namespace wisdom::report {

/// Any failure, the known costs of its load, and how much slower it ran than the timed processes.
[[nodiscard]] std::vector<Paragraph> profile_key_points(const record::Profile& profile,
                                                        const metrics::Summary& summary);

[[nodiscard]] Table usage_table(const record::Profile& profile);

/// A row for each stage, with its `most` heaviest packages.
[[nodiscard]] Table package_table(const record::Profile& profile, std::size_t most);

/// The `most` heaviest of all stages to the first answer.
[[nodiscard]] Table function_table(const record::Profile& profile, std::size_t most);

/// For one call: the `most` heaviest, then a row for all other time.
[[nodiscard]] Table call_table(std::string title, const record::SelfTimes& times, const record::Inference& inference,
                               std::size_t most);

}  // namespace wisdom::report
