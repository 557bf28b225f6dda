#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "wisdom/core/files.hpp"

namespace wisdom::graph {

/// What ONNX Runtime doesn't tell about a file.
struct OnnxFacts {
  std::set<std::string> external_files;  ///< As the file spells them, relative to its folder.
  std::int64_t parameters = 0;           ///< The elements of its constants, less shapes and indices.
  /// "int8" or "int4" if it has quantised operators; else the type of most of its weights: "fp32", "fp16"…
  std::string precision;
};

/// Steps over the weights without reading them. Throws `Fault::model_files`.
[[nodiscard]] OnnxFacts read_onnx_facts(const fs::path& path);

}  // namespace wisdom::graph
