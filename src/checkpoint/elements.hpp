#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "wisdom/checkpoint/checkpoint.hpp"

namespace wisdom::checkpoint {

inline constexpr std::size_t kMaxDimensions = 32;

/// A type of element, and what each format calls it. A format that lacks it has an empty name.
struct Element {
  std::string_view name;  ///< PyTorch's, without "torch.".
  std::string_view safetensors_name;
  std::string_view storage_class;
  std::uint64_t bits = 0;
  Dtype dtype = Dtype::other;

  [[nodiscard]] std::uint64_t bytes() const { return bits / 8; }
};

/// Looks `name` up in one column. Null if it is unknown.
[[nodiscard]] const Element* find_element(std::string_view Element::* column, std::string_view name);

/// Empty if a size is negative, or if the sizes other than zero multiply to more than any file could hold.
[[nodiscard]] std::optional<std::uint64_t> count_elements(std::span<const std::int64_t> shape);

}  // namespace wisdom::checkpoint
