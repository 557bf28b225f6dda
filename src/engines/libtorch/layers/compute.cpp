#include "layers/compute.hpp"

#include <array>

#include <ATen/DeviceAccelerator.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/ops/ones.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "kernels/kernels.hpp"
#include "wisdom/worker/engine.hpp"

namespace wisdom::libtorch {
namespace {

bool runs_kernels() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c");
#else
  return false;
#endif
}

void require_cuda_build() {
  if (!at::detail::getCUDAHooks().isBuilt()) {
    throw Error(Fault::unsupported, "the native engine cannot compute on cuda",
                "it is built with a LibTorch for the CPU alone",
                "Build its worker against PyTorch's CUDA package (docs/building.md), or use --backend transformers.");
  }
}

void require_gpu() {
  if (!at::detail::getCUDAHooks().hasCUDA()) {
    throw Error(Fault::unsupported, "the native engine cannot compute on cuda", "it finds no GPU",
                "Check the driver with nvidia-smi, and CUDA_VISIBLE_DEVICES.");
  }
}

/// Calls into the driver's own libraries, so that the build needs no CUDA headers. Their functions return 0 for
/// success.
template <class... Arguments>
bool call(const char* library, const char* name, Arguments... arguments) {
  auto* handle = dlopen(library, RTLD_NOW);
  auto* function = handle == nullptr ? nullptr : reinterpret_cast<int (*)(Arguments...)>(dlsym(handle, name));
  return function != nullptr && function(arguments...) == 0;
}

void require_real_bf16() {
  constexpr int kComputeCapabilityMajor = 75;
  int major = 0;
  if (!call("libcuda.so.1", "cuDeviceGetAttribute", &major, kComputeCapabilityMajor, 0) || major >= 8) return;
  throw Error(Fault::unsupported, "cannot compute in bf16 on cuda", "this GPU would only emulate it",
              "Use --precision fp16.");
}

void describe_gpu(protocol::ModelInfo& info) {
  std::array<char, 256> text{};
  if (int device = 0; call("libcuda.so.1", "cuDeviceGet", &device, 0) &&
                      call("libcuda.so.1", "cuDeviceGetName", text.data(), int{text.size()}, device)) {
    info.device = text.data();
  }
  if (call("libnvidia-ml.so.1", "nvmlInit_v2") &&
      call("libnvidia-ml.so.1", "nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()})) {
    info.driver = text.data();
  }
}

}  // namespace

Compute::Compute(const Settings& settings) : precision(settings.precision) {
  if (settings.device == "cuda") device = {c10::kCUDA, 0};
  if (device.is_cuda()) require_cuda_build();
  if (precision == "bf16") type = c10::kBFloat16;
  if (precision == "fp16") type = c10::kHalf;
  const bool packable = device.is_cpu() && type == c10::kFloat;
  packed = packable && settings.optimize != "none" && runs_kernels();
  fell_back_ = packable && !packed && settings.optimize != "none";
  if (!packed && (precision == "int8" || settings.optimize == "full")) {
    throw Error(
        Fault::unsupported,
        fmt::format("the native engine cannot obey {}", precision == "int8" ? "--precision int8" : "--optimize full"),
        "that takes packed weights, which are for fp32 and int8 on a CPU with AVX2",
        "Leave out --optimize, --precision or --device.");
  }
}

void Compute::open(protocol::ModelInfo& info) const {
  info.precision = precision;
  info.kernels = packed ? fmt::format("own {} kernels", kernels::instruction_set()) : "LibTorch's operators";
  if (packed) {
    info.notes.emplace_back(
        "These are the times of wisdom-bench's own kernels, which a LibTorch program of yours would not get. "
        "With --optimize none, LibTorch's operators are timed instead.");
  }
  if (fell_back_) info.notes.emplace_back("This processor lacks AVX2, so the weights are not packed.");
  if (!device.is_cuda()) return;
  worker::time_step("context", [&] {
    require_gpu();  // Counting the GPUs starts the driver.
    if (type == c10::kBFloat16) require_real_bf16();
    std::ignore = at::ones({1}, device);
    synchronize();
  });
}

void Compute::describe(protocol::ModelInfo& info) const {
  if (device.is_cuda()) describe_gpu(info);
}

void Compute::synchronize() const {
  if (device.is_cuda()) at::accelerator::synchronizeDevice(device.index());
}

std::optional<std::uint64_t> Compute::peak_device_bytes() const {
  if (!device.is_cuda()) return std::nullopt;
  const auto all_pools = static_cast<std::size_t>(c10::CachingAllocator::StatType::AGGREGATE);
  return at::accelerator::getDeviceStats(device.index()).allocated_bytes[all_pools].peak;
}

}  // namespace wisdom::libtorch
