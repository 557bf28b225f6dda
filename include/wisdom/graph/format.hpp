#pragma once

#include <optional>
#include <string_view>

#include "wisdom/core/files.hpp"

/// Files that hold a model's program as well as its weights.
namespace wisdom::graph {

inline constexpr std::string_view kOnnx = "onnx";
inline constexpr std::string_view kOpenVino = "openvino";
inline constexpr std::string_view kTorchScript = "torchscript";

/// One of the three, or empty for anything else. ONNX and IR go by their extension, TorchScript by its content.
[[nodiscard]] std::string_view format_of(const fs::path& path);

/// The graph's folder if it holds a tokenizer, or the one above `onnx/` or `openvino/` if that does.
[[nodiscard]] std::optional<fs::path> tokenizer_beside(const fs::path& graph);

}  // namespace wisdom::graph
