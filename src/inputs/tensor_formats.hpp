#pragma once

#include <string_view>

#include <fmt/format.h>

#include "text_file.hpp"
#include "wisdom/protocol/tensor.hpp"

namespace wisdom::inputs {

[[nodiscard]] protocol::Tensor read_npy(std::string_view content, const fs::path& path);
[[nodiscard]] protocol::Tensor read_png(std::string_view content, const fs::path& path);
[[nodiscard]] protocol::Tensor read_jpeg(std::string_view content, const fs::path& path);
/// Rows × columns of float64.
[[nodiscard]] protocol::Tensor read_csv(const TextFile& file);

}  // namespace wisdom::inputs
