#include "wisdom/engines/libtorch/weights.hpp"

#include <cstring>

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/units.hpp"

namespace wisdom::libtorch {
namespace {

using checkpoint::Dtype;

constexpr std::string_view kUseItsConfig = "Use the config.json that was saved with this checkpoint.";

const std::map<Dtype, at::ScalarType> kScalarTypes{
    {Dtype::f64, at::kDouble},    {Dtype::f32, at::kFloat}, {Dtype::f16, at::kHalf},
    {Dtype::bf16, at::kBFloat16}, {Dtype::i64, at::kLong},  {Dtype::i32, at::kInt},
};

}  // namespace

Weights::Weights(const fs::path& path)
    : file_(std::make_shared<const checkpoint::Checkpoint>(checkpoint::open_checkpoint(path))) {
  for (const auto& [name, view] : file_->tensors) names_[name] = name;
}

Weights::Weights(const fs::path& path, const EncoderSpec& spec) : Weights(path) { names_ = name_weights(*file_, spec); }

Error Weights::fault(std::string_view cause, std::string_view advice) const {
  return {Fault::model_files, fmt::format("cannot load the checkpoint {}", file_->path.string()), cause, advice};
}

const checkpoint::TensorView& Weights::find(const std::string& name) {
  if (!contains(name)) {
    throw fault(fmt::format("it has no tensor \"{}\"", name.starts_with('.') ? name.substr(1) : name),
                "Check that the weights, the config and the --task belong together. No weight is ever made up.");
  }
  taken_.insert(name);
  return file_->tensors.at(names_.at(name));
}

at::Tensor Weights::take(const std::string& name, const std::vector<Extent>& shape) {
  const auto& view = find(name);
  const auto described = [&] { return fmt::format("tensor \"{}\" has shape {}", names_.at(name), view.shape); };
  if (view.shape.size() != shape.size()) {
    throw fault(fmt::format("{}, but needs {}", described(), counted(shape.size(), "dimension")), kUseItsConfig);
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (view.shape[axis] != shape[axis].size) {
      throw fault(fmt::format("{}, but {}", described(), shape[axis].source), kUseItsConfig);
    }
  }
  auto& tensor = by_place_[{view.bytes.data(), view.shape, view.strides}];
  if (!tensor.defined()) tensor = convert(view, at::kFloat);
  return tensor;
}

at::Tensor Weights::take_ids(const std::string& name) { return convert(find(name), at::kLong); }

at::Tensor Weights::convert(const checkpoint::TensorView& view, at::ScalarType wanted) const {
  const auto stored = kScalarTypes.find(view.dtype);
  if (stored == kScalarTypes.end() || at::isFloatingType(stored->second) != at::isFloatingType(wanted)) {
    throw unsupported(file_->path,
                      fmt::format("it stores weights as {}; implemented: fp64, fp32, fp16 and bf16", view.dtype_name));
  }
  const auto type = stored->second;
  checkpoint::touch(view);
  auto* place = const_cast<std::byte*>(view.bytes.data());
  at::Tensor tensor;
  if (reinterpret_cast<std::uintptr_t>(place) % at::elementSize(type) == 0) {
    tensor = at::from_blob(place, view.shape, view.strides, [owner = file_](void* /*data*/) {}, type);
  } else {
    tensor = at::empty({static_cast<std::int64_t>(view.bytes.size() / at::elementSize(type))}, type);
    std::memcpy(tensor.data_ptr(), place, view.bytes.size());
    tensor = tensor.as_strided(view.shape, view.strides);
  }
  tensor = tensor.to(wanted).contiguous();
  if (tensor.data_ptr() != place) checkpoint::release(view);
  return tensor;
}

std::int64_t Weights::parameters() const {
  std::int64_t count = 0;
  for (const auto& [place, tensor] : by_place_) count += tensor.numel();
  return count;
}

void Weights::check_all_taken(const EncoderSpec& spec, const fs::path& config) const {
  for (const auto& [name, in_file] : names_) {
    if (taken_.contains(name) || belongs_to_head(name, spec) || name == kCandidateTable) continue;
    throw fault(fmt::format("tensor \"{}\" has no place in the encoder of {} that {} describes", in_file,
                            counted(static_cast<std::size_t>(spec.layers), "layer"), config.string()),
                kUseItsConfig);
  }
}

}  // namespace wisdom::libtorch
