#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::checkpoint {

enum class Dtype { f64, f32, f16, bf16, i64, i32, i16, i8, u8, boolean, other };

/// A tensor where it lies in its file. Every element that the shape and strides reach is inside `bytes`.
struct TensorView {
  Dtype dtype = Dtype::other;
  std::string dtype_name;  ///< As messages should call it; the only description of `Dtype::other`.
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;  ///< In elements.
  std::span<const std::byte> bytes;   ///< From the first element to the end of the last. May be unaligned.
  bool mapped = true;                 ///< False where the reader had to inflate or convert it into memory.
};

struct Checkpoint {
  fs::path path;
  /// By their names in the file. Tied tensors share their bytes. Of a training checkpoint, the model's alone.
  std::map<std::string, TensorView> tensors;
  /// A Lightning checkpoint's `hyper_parameters` that are whole numbers.
  std::map<std::string, std::int64_t> hyper_parameters;
  /// Keeps the tensors' bytes alive.
  std::vector<std::shared_ptr<const void>> storage;
};

/// Opens a safetensors file, a `torch.save` file or an index of shards, told apart by content. Reads no tensor's
/// pages where the format allows that. Throws `Fault::model_files` or `Fault::unsupported`.
[[nodiscard]] Checkpoint open_checkpoint(const fs::path& path);

/// Brings the tensor's pages into this process, so that its first use takes no page fault.
void touch(const TensorView& tensor);

/// Gives back the pages of a tensor that was copied, since mapped pages count as memory. It stays readable.
void release(const TensorView& tensor);

}  // namespace wisdom::checkpoint
