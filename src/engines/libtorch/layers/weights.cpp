#include "layers/weights.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/units.hpp"
#include "wisdom/worker/engine.hpp"

namespace wisdom::libtorch {
namespace {

const std::map<checkpoint::Dtype, at::ScalarType> kStoredTypes{
    {checkpoint::Dtype::f64, at::kDouble},    {checkpoint::Dtype::f32, at::kFloat}, {checkpoint::Dtype::f16, at::kHalf},
    {checkpoint::Dtype::bf16, at::kBFloat16}, {checkpoint::Dtype::i64, at::kLong},  {checkpoint::Dtype::i32, at::kInt},
};

}  // namespace

Weights::Weights(checkpoint::Checkpoint opened, Compute compute, std::optional<WeightNames> names)
    : file_(std::make_shared<const checkpoint::Checkpoint>(std::move(opened))), compute_(std::move(compute)) {
  if (names) {
    names_ = std::move(*names);
  } else {
    for (const auto& [name, view] : file_->tensors) names_[name] = name;
  }
}

Error Weights::fault(std::string_view cause, std::string_view advice) const {
  return engines::checkpoint_fault(file_->path, cause, advice);
}

const checkpoint::TensorView& Weights::find(const std::string& name) {
  if (!contains(name)) {
    throw fault(fmt::format("it has no tensor \"{}\"", name.starts_with('.') ? name.substr(1) : name),
                "Check that the weights, the config and the --task belong together. No weight is ever made up.");
  }
  taken_.insert(name);
  return file_->tensors.at(names_.at(name));
}

at::Tensor Weights::take(const std::string& name, const std::vector<Dimension>& shape) {
  const auto& view = find(name);
  const auto described = [&] { return fmt::format("tensor \"{}\" has shape {}", names_.at(name), view.shape); };
  if (view.shape.size() != shape.size()) {
    throw fault(fmt::format("{}, but needs {}", described(), counted(shape.size(), "dimension")), advice_);
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (view.shape[axis] != shape[axis].size) {
      throw fault(fmt::format("{}, but {}", described(), shape[axis].source), advice_);
    }
  }
  auto& tensor = by_place_[{view.bytes.data(), view.shape, view.strides}];
  if (!tensor.defined()) {
    const bool is_16_bit = view.dtype == checkpoint::Dtype::f16 || view.dtype == checkpoint::Dtype::bf16;
    const bool keeps_type = is_16_bit && (compute_.type != at::kFloat || (compute_.packed && shape.size() == 2));
    tensor = adopt(convert(view, keeps_type ? kStoredTypes.at(view.dtype) : at::kFloat));
    parameters_ += tensor.numel();
  }
  return tensor;
}

at::Tensor Weights::take_tied(const std::string& name, const std::string& table, bool tied,
                              const std::vector<Dimension>& shape) {
  if (!tied) return take(name, shape);
  if (!contains(name)) return take(table, shape);
  // Some files hold a copy, which would count twice, in the parameters and in memory.
  const auto &own = find(name), &shared = find(table);
  const bool alike = own.dtype == shared.dtype && own.shape == shared.shape && own.strides == shared.strides;
  if (!alike || own.bytes.data() == shared.bytes.data()) return take(name, shape);
  constexpr std::size_t kBytesAtOnce = 1U << 24U;
  for (std::size_t first = 0; first < own.bytes.size(); first += kBytesAtOnce) {
    auto part = own;
    part.bytes = own.bytes.subspan(first, std::min(kBytesAtOnce, own.bytes.size() - first));
    checkpoint::touch(part);
    if (std::memcmp(part.bytes.data(), shared.bytes.data() + first, part.bytes.size()) != 0) return take(name, shape);
    checkpoint::release(part);
  }
  return take(table, shape);
}

at::Tensor Weights::adopt(at::Tensor made) { return tensors_.emplace_back(std::move(made)); }

std::shared_ptr<Matrix> Weights::matrix(std::vector<at::Tensor> parts, Layout layout) {
  std::vector<const void*> identities;
  identities.reserve(parts.size());
  for (const auto& part : parts) identities.push_back(part.unsafeGetTensorImpl());
  auto& known = by_parts_[{identities, layout}];
  if (!known) known = matrices_.emplace_back(std::make_shared<Matrix>(std::move(parts), layout));
  return known;
}

at::Tensor Weights::take_ids(const std::string& name) { return convert(find(name), at::kLong); }

at::Tensor Weights::convert(const checkpoint::TensorView& view, at::ScalarType wanted) const {
  const auto stored = kStoredTypes.find(view.dtype);
  if (stored == kStoredTypes.end() || at::isFloatingType(stored->second) != at::isFloatingType(wanted)) {
    throw engines::unsupported(
        file_->path, fmt::format("it stores weights as {}; implemented: fp64, fp32, fp16 and bf16", view.dtype_name));
  }
  const auto type = stored->second;
  const auto elements = std::accumulate(view.shape.begin(), view.shape.end(), 1.0, std::multiplies());
  if (elements * static_cast<double>(at::elementSize(type)) > static_cast<double>(view.bytes.size())) {
    throw fault(fmt::format("a tensor of shape {} repeats {}", view.shape, counted(view.bytes.size(), "byte")),
                "No trained weight does. Save each tensor after .contiguous().");
  }
  checkpoint::touch(view);
  auto* place = const_cast<std::byte*>(view.bytes.data());
  at::Tensor tensor;
  if (reinterpret_cast<std::uintptr_t>(place) % at::elementSize(type) == 0) {
    // Mapped pages count as memory, so they go when the tensor has been packed or converted.
    const auto release = [owner = file_, &view](void* /*data*/) { checkpoint::release(view); };
    tensor = at::from_blob(place, view.shape, view.strides, release, type);
  } else {
    tensor = at::empty({static_cast<std::int64_t>(view.bytes.size() / at::elementSize(type))}, type);
    std::memcpy(tensor.data_ptr(), place, view.bytes.size());
    tensor = tensor.as_strided(view.shape, view.strides);
    checkpoint::release(view);
  }
  return tensor.to(wanted).contiguous();
}

void Weights::check_all_taken(std::string_view model, const std::function<bool(const std::string&)>& spare) const {
  for (const auto& [name, in_file] : names_) {
    if (taken_.contains(name) || (spare && spare(name))) continue;
    throw fault(fmt::format("tensor \"{}\" has no place in {}", in_file, model), advice_);
  }
}

void Weights::prepare() {
  by_place_.clear();
  if (compute_.packed) {
    tensors_.clear();
    worker::time_step("packing", [&] {
      const bool as_int8 = compute_.precision == "int8";
      // Those that free the most come first, so that the others fit in the room that they leave.
      std::ranges::stable_sort(matrices_, std::greater(), [&](const auto& each) { return each->freed(as_int8); });
      for (const auto& packable : matrices_) packable->pack(as_int8, [&](auto bytes) { release_if_mapped(bytes); });
    });
  }
  // Before the copy, so that a GPU never holds the fp32 weights.
  if (std::ranges::any_of(tensors_, [&](const auto& tensor) { return tensor.scalar_type() != compute_.type; })) {
    worker::time_step("conversion", [&] {
      for (const auto& tensor : tensors_) tensor.set_data(tensor.to(compute_.type));
    });
  }
  if (compute_.device.is_cuda()) {
    worker::time_step("copy to device", [&] {
      for (const auto& tensor : tensors_) tensor.set_data(tensor.to(compute_.device));
      compute_.synchronize();
    });
  }
}

void Weights::release_if_mapped(std::span<const std::byte> bytes) const {
  const auto holds = [&](const auto& tensor) {
    const auto& view = tensor.second;
    return view.mapped && std::less_equal()(view.bytes.data(), bytes.data()) &&
           std::less_equal()(std::to_address(bytes.end()), std::to_address(view.bytes.end()));
  };
  if (std::ranges::any_of(file_->tensors, holds)) checkpoint::release({.bytes = bytes});
}

}  // namespace wisdom::libtorch
