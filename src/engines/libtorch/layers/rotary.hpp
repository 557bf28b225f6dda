#pragma once

#include <span>
#include <vector>

#include "layers/weights.hpp"

namespace wisdom::libtorch {

/// Rotary positions: each pair (i, i + width / 2) of a head is turned by its token's place times a rate of its own.
/// Layers share one, and so work out a batch's angles once.
class Rotary {
 public:
  /// `options` are transformers' `rope_parameters`. It refuses any scaling but Llama 3's.
  Rotary(const engines::ConfigFile& options, double usual_base, std::int64_t head_width);

  /// In place, on the first `heads` heads of each row.
  void operator()(const at::Tensor& rows, std::int64_t heads, std::span<const std::int64_t> places, bool packed);

 private:
  void slow_long_waves(const engines::ConfigFile& options);
  void find_turns(std::span<const std::int64_t> places, const at::TensorOptions& options);

  std::vector<float> rates_;
  std::vector<std::int64_t> places_;  ///< Those of `turns_`.
  at::Tensor turns_;                  ///< [places, head width]: cosines, then sines.
};

}  // namespace wisdom::libtorch
