#include "refusal.hpp"

#include <array>

#include <fmt/format.h>

namespace wisdom::checkpoint {
namespace {

constexpr std::size_t kMaxQuotedBytes = 200;
constexpr std::string_view kNameWeights = "Name a model's folder, or a .safetensors, .bin, .pt or .ckpt file.";
constexpr std::string_view kUnpack = "Unpack it, and name the checkpoint or the folder inside.";

struct Signature {
  std::size_t offset;
  std::string_view magic;
  std::string_view cause;
  std::string_view advice;
};

constexpr std::array kOtherFormats{
    Signature{257, "ustar", "it is a tar archive: PyTorch's oldest format, or a packed folder",
              "Load it in PyTorch and save it again with `torch.save`, or unpack the folder."},
    Signature{0, "GGUF", "it is a GGUF file", "Use the model's safetensors or PyTorch weights."},
    Signature{0, "\x89HDF", "it is an HDF5 file, as Keras writes", "Use the model's safetensors or PyTorch weights."},
    Signature{0, "\x93NUMPY", "it is a NumPy array", kNameWeights},
    Signature{0, "\x1f\x8b", "it is compressed with gzip", kUnpack},
    Signature{0, "\x28\xb5\x2f\xfd", "it is compressed with zstd", kUnpack},
    Signature{1, "7zXZ", "it is compressed with xz", kUnpack},
};

Error refusal(Fault fault, const fs::path& path, std::string_view cause, std::string_view advice) {
  return {fault, fmt::format("cannot load the checkpoint {}", path.string()), cause, advice};
}

}  // namespace

Error damaged(const fs::path& path, std::string_view cause, std::string_view advice) {
  return refusal(Fault::model_files, path, cause, advice);
}

Error cut_off(const fs::path& path, std::string_view detail) {
  return damaged(path, fmt::format("it is cut off: {}", detail), "Download or copy it again, onto a disk with room.");
}

Error unsupported(const fs::path& path, std::string_view cause, std::string_view advice) {
  return refusal(Fault::unsupported, path, cause, advice);
}

Error quantised(const fs::path& path, std::string_view tensor) {
  return unsupported(path, fmt::format("tensor {} is quantised", quote(tensor)),
                     "Use the weights from before quantisation, in float32, float16 or bfloat16.");
}

Error foreign(const fs::path& path, std::string_view content) {
  for (const auto& [offset, magic, cause, advice] : kOtherFormats) {
    if (content.size() > offset && content.substr(offset).starts_with(magic)) return unsupported(path, cause, advice);
  }
  if (content.starts_with('\x80') && content.size() > 1 && content[1] >= 2 && content[1] <= 5) {
    return unsupported(path, "it is a plain pickle, which `torch.save` did not write");
  }
  if (content.starts_with('<')) {
    return damaged(path, "it is a web page, not weights", "Download the file itself, not the page that shows it.");
  }
  return damaged(path, "it is neither a safetensors file, a `torch.save` file nor an index of shards", kNameWeights);
}

std::string quote(std::string_view name) {
  return fmt::format("{:?}{}", name.substr(0, kMaxQuotedBytes), name.size() > kMaxQuotedBytes ? "…" : "");
}

}  // namespace wisdom::checkpoint
