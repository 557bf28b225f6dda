#pragma once

#include <vector>

#include "wisdom/engines/tasks/tokenized_input.hpp"

namespace wisdom::engines {

enum class Pooling { first, max, mean, mean_sqrt_length, weighted_mean, last };

/// Every pooling but `max` is a weighted sum of the tokens' hidden states, and these are its weights. So a network
/// pools on its own device, and knows only sums and maxima.
[[nodiscard]] std::vector<float> pooling_weights(Pooling pooling, TokenRange tokens);

}  // namespace wisdom::engines
