#pragma once

#include "html/page.hpp"
#include "wisdom/record/summary.hpp"

/// What the terminal and the page both say about a profile. A table with nothing to show has no rows.
namespace wisdom::report {

/// Any failure, the known costs of its load, and how much slower it ran than the timed processes.
[[nodiscard]] std::vector<Paragraph> profile_lead(const record::Profile& profile, const record::Summary& summary);

[[nodiscard]] Grid usage_grid(const record::Profile& profile);

/// A row for each stage, with its `most` heaviest packages.
[[nodiscard]] Grid package_grid(const record::Profile& profile, std::size_t most);

/// The `most` heaviest of all stages to the first answer.
[[nodiscard]] Grid function_grid(const record::Profile& profile, std::size_t most);

/// For one call: the `most` heaviest, then a row for all other time.
[[nodiscard]] Grid call_grid(std::string title, const record::SelfTimes& times, const record::Inference& inference,
                             std::size_t most);

/// Layers whose paths differ only in their numbers become one: "layer */attention".
[[nodiscard]] record::SelfTimes folded(const record::SelfTimes& layers);

}  // namespace wisdom::report
