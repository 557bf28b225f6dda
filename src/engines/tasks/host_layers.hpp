#pragma once

#include <span>
#include <vector>

#include "wisdom/engines/tasks/network.hpp"

/// The layers of an embedding that run after a graph, on the host.
namespace wisdom::engines {

/// The poolings of these tokens' hidden states, side by side.
[[nodiscard]] std::vector<float> pool(Rows hidden, TokenRange tokens, std::span<const Pooling> poolings);

[[nodiscard]] std::vector<float> normalize(std::vector<float> values);

class Dense {
 public:
  explicit Dense(DenseModule module);

  [[nodiscard]] std::vector<float> operator()(const std::vector<float>& input) const;

 private:
  DenseModule module_;
  std::vector<float> weight_, bias_;
};

}  // namespace wisdom::engines
