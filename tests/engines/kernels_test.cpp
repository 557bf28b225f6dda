#include "kernels/kernels.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "support/prerequisites.hpp"

namespace wisdom::libtorch::kernels {
namespace {

using Values = std::vector<float>;

struct alignas(64) CacheLine {
  std::byte first{};
};

Values draw(std::int64_t count, unsigned seed) {
  std::mt19937 random(seed);
  Values values(count);
  for (auto& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  return values;
}

/// `weights` are [outputs, inputs].
template <class Weight = float>
Values product(const Values& input, const std::vector<Weight>& weights, std::int64_t inputs, Packing packing,
               Activation activation = Activation::none) {
  std::vector<const std::byte*> rows;
  for (std::int64_t first = 0; first < std::ssize(weights); first += inputs)
    rows.push_back(reinterpret_cast<const std::byte*>(&weights[first]));
  std::vector<CacheLine> packed(packed_bytes(inputs, std::ssize(rows), packing) / sizeof(CacheLine));
  pack({rows, inputs}, packing, &packed[0].first);
  Values output(input.size() / inputs * rows.size());
  multiply({.input = input.data(),
            .rows = std::ssize(input) / inputs,
            .inputs = inputs,
            .outputs = std::ssize(rows),
            .packed = &packed[0].first,
            .activation = activation,
            .output = output.data()},
           packing);
  return output;
}

TEST_CASE("a packed product of any shape is the sum of its terms", "[engines]") {
  test::skip_without_avx2();
  const std::int64_t rows = GENERATE(1, 2, 3, 4, 5, 6, 7, 8, 200);
  const std::int64_t inputs = GENERATE(1, 3, 12, 65);
  const std::int64_t outputs = GENERATE(1, 16, 41, 105);
  const auto input = draw(rows * inputs, 1);
  const auto weights = draw(outputs * inputs, 2);
  const auto exact = product(input, weights, inputs, Packing::fp32);
  const auto rounded = product(input, weights, inputs, Packing::int8);
  double worst_exact = 0, worst_rounded = 0;
  for (std::int64_t at = 0; at < rows * outputs; ++at) {
    double sum = 0;
    for (std::int64_t term = 0; term < inputs; ++term)
      sum += double{input[at / outputs * inputs + term]} * weights[at % outputs * inputs + term];
    worst_exact = std::max(std::abs(exact[at] - sum), worst_exact);
    worst_rounded = std::max(std::abs(rounded[at] - sum), worst_rounded);
  }
  CAPTURE(rows, inputs, outputs);
  CHECK(worst_exact < 1e-5);
  CHECK(worst_rounded < 0.015 * std::sqrt(inputs));  // Five standard deviations of the rounding.
}

TEST_CASE("a packed product of 16-bit weights has the very bits of one in fp32", "[engines]") {
  test::skip_without_avx2();
  const std::int64_t rows = GENERATE(1, 2, 3, 4, 5, 6, 7, 8, 21);
  const std::int64_t inputs = GENERATE(2, 14, 66);
  const std::int64_t outputs = GENERATE(1, 32, 41, 105);
  // Eight bits of precision and a small exponent, which both types hold.
  auto weights = draw(outputs * inputs, 2);
  std::vector<std::uint16_t> bf16, fp16;
  for (auto& weight : weights) {
    const auto bits = std::bit_cast<std::uint32_t>(weight + std::copysign(0.01F, weight)) & 0xFFFF0000U;
    weight = std::bit_cast<float>(bits);
    bf16.push_back(bits >> 16U);
    fp16.push_back((bits >> 16U & 0x8000U) | ((bits & 0x7FFFFFFFU) - ((127U - 15U) << 23U)) >> 13U);
  }
  const auto input = draw(rows * inputs, 1);
  const auto expected = product(input, weights, inputs, Packing::fp32);
  CAPTURE(rows, inputs, outputs);
  CHECK(product(input, bf16, inputs, Packing::bf16) == expected);
  CHECK(product(input, fp16, inputs, Packing::fp16) == expected);
}

TEST_CASE("int8 doesn't overflow when every term is as large as can be", "[engines]") {
  test::skip_without_avx2();
  CHECK(std::abs(product(Values(4096, 3), Values(4096, -2), 4096, Packing::int8).at(0) + 6 * 4096) < 0.01);
}

TEST_CASE("int8 keeps the least input when its zero falls midway between two steps", "[engines]") {
  test::skip_without_avx2();
  Values input;
  for (int step = 1; step < 254; ++step) {
    for (const auto span : draw(200, step)) {
      const auto least = -(static_cast<float>(step) - 0.5F) * (2 + span);
      for (const auto steps : {253.F, 254.F}) input.insert(input.end(), {least, least + steps * (2 + span)});
    }
  }
  const auto output = product(input, {1, 0}, 2, Packing::int8);
  double worst = 0;
  for (std::size_t row = 0; row < output.size(); ++row)
    worst = std::max<double>(worst, std::abs(output[row] - input[2 * row]));
  CHECK(worst < 3);  // One step.
}

TEST_CASE("activations are within a millionth of their definitions", "[engines]") {
  test::skip_without_avx2();
  Values input{-1e4, 1e4};
  for (int step = -2000; step <= 2000; ++step) input.push_back(static_cast<float>(step) / 100);
  const auto worst = [&](Activation activation, double (*definition)(double)) {
    double error = 0;
    for (std::size_t at = 0; const auto value : product(input, {1}, 1, Packing::fp32, activation)) {
      const auto expected = definition(input[at++]);
      error = std::max(std::abs(value - expected) / std::max(1.0, std::abs(expected)), error);
    }
    return error;
  };
  CHECK(worst(Activation::gelu, [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }) < 1e-6);
  CHECK(worst(Activation::gelu_tanh, [](double x) {
          return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
        }) < 1e-6);
  CHECK(worst(Activation::silu, [](double x) { return x / (1 + std::exp(-x)); }) < 1e-6);
  CHECK(worst(Activation::tanh, [](double x) { return std::tanh(x); }) < 1e-6);
}

TEST_CASE("a NaN among inputs or weights reaches the output", "[engines]") {
  test::skip_without_avx2();
  const auto packing = GENERATE(Packing::fp32, Packing::int8);
  const auto activation = GENERATE(Activation::gelu, Activation::relu, Activation::tanh);
  const Values sound{1, 2, 3}, broken{1, std::numeric_limits<float>::quiet_NaN(), 3};
  CHECK(std::isnan(product(broken, sound, 3, packing, activation).at(0)));
  CHECK(std::isnan(product(sound, broken, 3, packing, activation).at(0)));
}

}  // namespace
}  // namespace wisdom::libtorch::kernels
