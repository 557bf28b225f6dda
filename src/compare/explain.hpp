#pragma once

#include "wisdom/compare/comparison.hpp"

/// Where a change happened. Nothing here decides a verdict.
namespace wisdom::compare {

/// The stages that both cases have, in their order.
[[nodiscard]] std::vector<Medians> stage_medians(const record::Case& before, const record::Case& after);

/// The few sentences that slowed by the largest share.
[[nodiscard]] std::vector<Medians> slowest_sentences(const record::Case& before, const record::Case& after);

/// "load +31%: checkpoint 61 → 250 ms"
[[nodiscard]] std::string explain(const Change& change, const record::Case& before, const record::Case& after);

}  // namespace wisdom::compare
