#include "wisdom/graph/format.hpp"

#include <algorithm>
#include <array>
#include <fstream>

namespace wisdom::graph {
namespace {

constexpr std::uintmax_t kTailBytes = 1U << 16U;
constexpr std::array kTokenizerFiles{"tokenizer.json", "tokenizer_config.json", "vocab.txt", "merges.txt"};

/// PyTorch's own test is a record of this name. It is written late, so the end of the zip's directory has it.
bool is_torchscript(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) return false;
  std::ifstream file(path, std::ios::binary);
  std::string bytes(4, '\0');
  if (!file.read(bytes.data(), std::ssize(bytes)) || bytes != "PK\x03\x04") return false;
  bytes.resize(std::min(size, kTailBytes));
  file.seekg(-std::ssize(bytes), std::ios::end).read(bytes.data(), std::ssize(bytes));
  return bytes.find("/constants.pkl") != std::string::npos;
}

bool holds_tokenizer(const fs::path& folder) {
  std::error_code ignored;
  return std::ranges::any_of(kTokenizerFiles, [&](const char* name) { return fs::exists(folder / name, ignored); });
}

}  // namespace

std::string_view format_of(const fs::path& path) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) return {};
  if (path.extension() == ".onnx") return kOnnx;
  if (path.extension() == ".xml") return kOpenVino;
  return is_torchscript(path) ? kTorchScript : std::string_view();
}

std::optional<fs::path> tokenizer_beside(const fs::path& graph) {
  auto folder = fs::absolute(graph).lexically_normal().parent_path();
  if (holds_tokenizer(folder)) return folder;
  const bool nested = folder.filename() == kOnnx || folder.filename() == kOpenVino;
  if (nested && holds_tokenizer(folder.parent_path())) return folder.parent_path();
  return std::nullopt;
}

}  // namespace wisdom::graph
