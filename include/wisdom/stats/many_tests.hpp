#pragma once

#include <span>

#include "wisdom/stats/estimate.hpp"

/// Ways to keep to one error rate, where there are many chances for a false alarm.
namespace wisdom::stats {

/// Holm's adjustment, in the order given.
[[nodiscard]] Values holm(std::span<const double> p_values);

/// The largest p that counts, by Benjamini and Hochberg's rule. If nothing changed, one does with probability `alpha`.
[[nodiscard]] double discovery_cutoff(Values p_values, double alpha);

/// Pocock's sequential test: growing data are tested after each sample from the `first` to the `last`, always at
/// `alpha` over this number. The tests share most of their data, so it is far below their count.
[[nodiscard]] double looks_worth(int first, int last, double alpha);

}  // namespace wisdom::stats
