#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wisdom/core/json_fwd.hpp"

namespace wisdom::protocol {

enum class Dtype { boolean, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64 };

/// NumPy's.
[[nodiscard]] std::string_view name_of(Dtype dtype);
[[nodiscard]] std::optional<Dtype> dtype_named(std::string_view name);
[[nodiscard]] std::size_t element_bytes(Dtype dtype);
[[nodiscard]] constexpr bool is_float(Dtype dtype) { return dtype >= Dtype::float16; }

/// Where a graph declares one, a size below zero is open.
using Shape = std::vector<std::int64_t>;

inline constexpr std::size_t kMostDimensions = 32;
inline constexpr std::size_t kMostElements = 1U << 28U;

/// Empty for a shape with an open size, or with more than `kMostElements`.
[[nodiscard]] std::optional<std::size_t> count_elements(const Shape& shape);
/// "1x3x?x?"
[[nodiscard]] std::string shape_text(const Shape& shape);

/// The values of `--shape`, by name. Throws `Fault::input`.
[[nodiscard]] std::map<std::string, Shape> parse_shapes(std::span<const std::string> texts);

struct Tensor {
  Dtype dtype = Dtype::float32;
  Shape shape;
  std::vector<std::byte> bytes;  ///< Little-endian and row-major.
  bool image = false;            ///< RGB as height × width × 3, which the worker fits to its graph.
};

using Tensors = std::map<std::string, Tensor>;

void to_json(Json& json, const Tensor& tensor);
void from_json(const Json& json, Tensor& tensor);

}  // namespace wisdom::protocol
