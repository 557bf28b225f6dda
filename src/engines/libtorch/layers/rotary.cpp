#include "layers/rotary.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <ATen/ops/cat.h>
#include <ATen/record_function.h>

#include "layers/rows.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::libtorch {

Rotary::Rotary(const engines::ConfigFile& options, double usual_base, std::int64_t head_width) {
  constexpr std::int64_t kWidestHead = 1 << 16;
  if (head_width % 2 != 0 || head_width > kWidestHead)
    throw options.damaged("attention heads", "rotary positions need an even width for each, of at most 65,536");
  options.allow("partial_rotary_factor", {1});
  const auto* type = options.contains("rope_type") ? "rope_type" : "type";
  options.allow(type, {"default", "llama3"});
  // Rounded where transformers rounds, since a far place multiplies the last bit.
  const double base = static_cast<float>(options.get("rope_theta", usual_base));
  for (std::int64_t pair = 0; pair < head_width; pair += 2) {
    const double exponent = static_cast<float>(pair) / static_cast<float>(head_width);
    rates_.push_back(1 / static_cast<float>(std::pow(base, exponent)));
  }
  if (options.get<std::string>(type, "") == "llama3") slow_long_waves(options);
}

/// A pair that turned less than `low` times over the length of the first training is slowed by `factor`, one that
/// turned more than `high` times not at all, and those between by a share.
void Rotary::slow_long_waves(const engines::ConfigFile& options) {
  const auto need = [&](const char* key) {
    const auto value = options.get(key, 0.F);
    if (value <= 0) throw engines::unsupported(options.path(), std::string("its llama3 positions lack ") + key);
    return value;
  };
  const auto factor = need("factor"), low = need("low_freq_factor"), high = need("high_freq_factor");
  const auto length = need("original_max_position_embeddings");
  for (auto& rate : rates_) {
    const auto turns = length / (2 * std::numbers::pi_v<float> / rate);
    const auto kept = turns < low ? 0 : turns > high ? 1 : (turns - low) / (high - low);
    rate = (1 - kept) * rate / factor + kept * rate;
  }
}

void Rotary::find_turns(std::span<const std::int64_t> places, const at::TensorOptions& options) {
  places_.assign(places.begin(), places.end());
  turns_.reset();
  const auto half = std::ssize(rates_);
  const auto turns = scratch_rows(std::ssize(places), 2 * half);
  for (auto* row = turns.data_ptr<float>(); const auto place : places) {
    for (std::int64_t pair = 0; pair < half; ++pair) {
      const auto angle = static_cast<float>(place) * rates_[pair];
      row[pair] = std::cos(angle);
      row[half + pair] = std::sin(angle);
    }
    row += 2 * half;
  }
  turns_ = turns.to(options);
}

void Rotary::operator()(const at::Tensor& rows, std::int64_t heads, std::span<const std::int64_t> places, bool packed) {
  if (!std::ranges::equal(places, places_)) find_turns(places, rows.options());
  const auto half = std::ssize(rates_);
  if (packed) {
    RECORD_FUNCTION("wisdom::rotary", c10::ArrayRef<const c10::IValue>{});
    kernels::rotate({.values = rows.data_ptr<float>(),
                     .rows = rows.size(0),
                     .stride = rows.stride(0),
                     .heads = heads,
                     .head_width = 2 * half,
                     .turns = turns_.const_data_ptr<float>()});
    return;
  }
  const auto turned = rows.view({rows.size(0), -1, 2 * half}).narrow(1, 0, heads);
  const auto x = turned.narrow(2, 0, half), y = turned.narrow(2, half, half);
  const auto cosines = turns_.narrow(1, 0, half).unsqueeze(1), sines = turns_.narrow(1, half, half).unsqueeze(1);
  turned.copy_(at::cat({x.mul(cosines).sub_(y.mul(sines)), y.mul(cosines).add_(x.mul(sines))}, 2));
}

}  // namespace wisdom::libtorch
