#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <ATen/core/Tensor.h>

#include "wisdom/engines/libtorch/weight_names.hpp"

namespace wisdom::libtorch {

/// Hands out a checkpoint's tensors, and keeps count of those taken. Nothing is ever made up for a missing one.
class Weights {
 public:
  /// An encoder's, by the names of `name_weights`.
  Weights(const fs::path& path, const EncoderSpec& spec);
  /// Any other, by the names in the file.
  explicit Weights(const fs::path& path);

  [[nodiscard]] const checkpoint::Checkpoint& file() const { return *file_; }
  [[nodiscard]] bool contains(std::string_view name) const { return names_.contains(name); }

  /// Dense fp32 with all its pages in memory: where it lies in the file if it can be, else a copy.
  [[nodiscard]] at::Tensor take(const std::string& name, const std::vector<Extent>& shape);
  /// A small table of ids, of any shape.
  [[nodiscard]] at::Tensor take_ids(const std::string& name);

  /// Of the tensors taken, counting tied ones once.
  [[nodiscard]] std::int64_t parameters() const;

  /// Throws if a weight of the encoder itself is left over.
  void check_all_taken(const EncoderSpec& spec, const fs::path& config) const;

  [[nodiscard]] Error fault(std::string_view cause, std::string_view advice) const;

 private:
  const checkpoint::TensorView& find(const std::string& name);
  [[nodiscard]] at::Tensor convert(const checkpoint::TensorView& view, at::ScalarType wanted) const;

  std::shared_ptr<const checkpoint::Checkpoint> file_;  ///< Shared with the tensors that point into it.
  WeightNames names_;
  std::set<std::string> taken_;
  std::map<std::tuple<const std::byte*, std::vector<std::int64_t>, std::vector<std::int64_t>>, at::Tensor> by_place_;
};

}  // namespace wisdom::libtorch
