#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "elements.hpp"
#include "wisdom/checkpoint/pickle.hpp"
#include "zip.hpp"

namespace wisdom::checkpoint {

/// How a pickle of `torch.save` refers to a storage.
struct StorageId {
  std::string_view key;
  std::uint64_t count = 0;  ///< Of elements.
  const Element* element = nullptr;
  const pickle::Value* view = nullptr;  ///< Before PyTorch 0.4.1, a part of it: (key, offset, count).

  [[nodiscard]] std::uint64_t size_bytes() const { return count * element->bytes(); }
};

/// Gives a storage's bytes, in the host's order for the element that a tensor reads them as.
using FindStorage = std::function<Block(const StorageId&, const Element&)>;

/// Empty unless `value` refers to a storage.
[[nodiscard]] std::optional<StorageId> read_storage_id(const pickle::Value& value, const fs::path& path);

/// Empty unless `value` is a tensor. Throws for one that is not plain and dense, or that leaves its storage.
[[nodiscard]] std::optional<TensorView> read_tensor(std::string_view name, const pickle::Value& value,
                                                    const FindStorage& find_storage, const fs::path& path);

}  // namespace wisdom::checkpoint
