#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "layers/compute.hpp"
#include "layers/matrix.hpp"
#include "wisdom/checkpoint/checkpoint.hpp"
#include "wisdom/engines/tasks/config_file.hpp"

namespace wisdom::libtorch {

using engines::Dimension;

/// From our name for a tensor to its name in the file.
using WeightNames = std::map<std::string, std::string, std::less<>>;

/// Hands a checkpoint's tensors to the layers, keeps count of those taken, and then prepares them all to compute.
/// Nothing is ever made up for a missing one.
class Weights {
 public:
  /// Without `names`, tensors are called as in the file.
  Weights(checkpoint::Checkpoint opened, Compute compute, std::optional<WeightNames> names = {});

  [[nodiscard]] const checkpoint::Checkpoint& file() const { return *file_; }
  [[nodiscard]] const Compute& compute() const { return compute_; }
  [[nodiscard]] bool contains(std::string_view name) const { return names_.contains(name); }

  /// What to do about a tensor of the wrong shape, or one that is left over.
  void advise(std::string_view advice) { advice_ = advice; }

  /// Dense, with all its pages in memory: where it lies in the file if it can be, else a copy. It is fp32, or keeps its
  /// 16 bits where the model computes in 16 or it has two dimensions and is to be packed.
  /// `prepare` changes this very tensor, and no view of it.
  [[nodiscard]] at::Tensor take(const std::string& name, const std::vector<Dimension>& shape);
  /// An output layer's weights. Where they are `tied`, those of `table`, unless the file has others.
  [[nodiscard]] at::Tensor take_tied(const std::string& name, const std::string& table, bool tied,
                                     const std::vector<Dimension>& shape);
  /// A small table of ids, of any shape.
  [[nodiscard]] at::Tensor take_ids(const std::string& name);
  /// Lets `prepare` treat a dense tensor that a layer made as it treats those taken.
  [[nodiscard]] at::Tensor adopt(at::Tensor made);
  /// Of tensors that were taken or adopted. The same tensors give the same matrix.
  [[nodiscard]] std::shared_ptr<Matrix> matrix(std::vector<at::Tensor> parts, Layout layout = Layout::outputs_first);

  /// Of the tensors taken, counting tied ones once.
  [[nodiscard]] std::int64_t parameters() const { return parameters_; }

  /// Throws if a tensor is left over that isn't `spare`. `model` says what it has no place in.
  void check_all_taken(std::string_view model, const std::function<bool(const std::string&)>& spare = {}) const;

  /// The last thing in the `prepare` stage: packs the matrices, or converts and copies all tensors to the device.
  void prepare();

  [[nodiscard]] Error fault(std::string_view cause, std::string_view advice) const;

 private:
  const checkpoint::TensorView& find(const std::string& name);
  [[nodiscard]] at::Tensor convert(const checkpoint::TensorView& view, at::ScalarType wanted) const;
  void release_if_mapped(std::span<const std::byte> bytes) const;

  std::shared_ptr<const checkpoint::Checkpoint> file_;  ///< Shared with the tensors that point into it.
  Compute compute_;
  WeightNames names_;
  std::string_view advice_ = "Use the config.json that was saved with this checkpoint.";
  std::set<std::string> taken_;
  std::int64_t parameters_ = 0;
  std::map<std::tuple<const std::byte*, std::vector<std::int64_t>, std::vector<std::int64_t>>, at::Tensor> by_place_;
  std::vector<at::Tensor> tensors_;
  std::map<std::pair<std::vector<const void*>, Layout>, std::shared_ptr<Matrix>> by_parts_;
  /// In the layers' order. Peak memory depends on the order of packing, so addresses must not decide it.
  std::vector<std::shared_ptr<Matrix>> matrices_;
};

}  // namespace wisdom::libtorch
