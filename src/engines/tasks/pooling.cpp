#include "wisdom/engines/tasks/pooling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wisdom::engines {

std::vector<float> pooling_weights(Pooling pooling, TokenRange tokens) {
  std::vector<float> weights(tokens.count);
  const auto count = static_cast<float>(tokens.count);
  switch (pooling) {
    case Pooling::first:
      weights.front() = 1;
      break;
    case Pooling::last:
      weights.back() = 1;
      break;
    case Pooling::mean:
      std::ranges::fill(weights, 1 / count);
      break;
    case Pooling::mean_sqrt_length:
      std::ranges::fill(weights, 1 / std::sqrt(count));
      break;
    case Pooling::weighted_mean: {
      // By each token's position in the whole input, from 1.
      std::iota(weights.begin(), weights.end(), static_cast<float>(tokens.first + 1));
      const auto sum = count * (weights.front() + weights.back()) / 2;
      for (auto& weight : weights) weight /= sum;
      break;
    }
    case Pooling::max:
      return {};
  }
  return weights;
}

}  // namespace wisdom::engines
