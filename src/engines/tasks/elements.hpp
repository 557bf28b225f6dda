#pragma once

#include <cstdint>
#include <span>

#include "wisdom/engines/tasks/graph.hpp"

/// Tensors' elements, whatever their type.
namespace wisdom::engines {

/// Calls `work` with a zero of the C++ type.
template <class Work>
void with_type(protocol::Dtype dtype, const Work& work) {
  using enum protocol::Dtype;
  switch (dtype) {
      // clang-format off
    case int8: return work(std::int8_t{});
    case int16: return work(std::int16_t{});
    case int32: return work(std::int32_t{});
    case int64: return work(std::int64_t{});
    case boolean:
    case uint8: return work(std::uint8_t{});
    case uint16: return work(std::uint16_t{});
    case uint32: return work(std::uint32_t{});
    case uint64: return work(std::uint64_t{});
    case float16: return work(_Float16{});
    case float32: return work(float{});
    case float64: return work(double{});
      // clang-format on
  }
}

/// Element `i` is `value(i)`, which must fit the type. The shape must have a count.
template <class Value>
protocol::Tensor generate(protocol::Dtype dtype, protocol::Shape shape, const Value& value) {
  const auto count = protocol::count_elements(shape).value();
  protocol::Tensor tensor{.dtype = dtype, .shape = std::move(shape)};
  tensor.bytes.resize(count * element_bytes(dtype));
  with_type(dtype, [&]<class T>(T /*zero*/) {
    auto* elements = reinterpret_cast<T*>(tensor.bytes.data());
    for (std::size_t at = 0; at < count; ++at) elements[at] = static_cast<T>(value(at));
  });
  return tensor;
}

/// Appends `count` elements, from number `first`.
template <class Number>
void append_elements(protocol::Dtype dtype, const void* data, std::size_t first, std::size_t count,
                     std::vector<Number>& numbers) {
  with_type(dtype, [&]<class T>(T /*zero*/) {
    const auto elements = std::span(static_cast<const T*>(data) + first, count);
    numbers.insert(numbers.end(), elements.begin(), elements.end());
  });
}

}  // namespace wisdom::engines
