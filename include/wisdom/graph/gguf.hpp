#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::graph {

inline constexpr std::string_view kGgufExtension = ".gguf";

struct GgufFacts {
  enum class Purpose { generation, embedding, reranking };

  std::string architecture;
  Purpose purpose = Purpose::generation;
  std::optional<std::string> quantization;  ///< "q4_k_m"
  std::int64_t parameters = 0;
  bool has_chat_template = false;
};

/// The names of all parts of a split file, given that of any one. For another file, its own.
[[nodiscard]] std::vector<std::string> gguf_parts(const std::string& name);

/// From the headers of a file and its further parts. Throws `Fault::model_files`.
[[nodiscard]] GgufFacts read_gguf_facts(const fs::path& path);

}  // namespace wisdom::graph
