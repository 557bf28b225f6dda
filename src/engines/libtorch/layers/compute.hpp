#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>
#include <c10/util/Exception.h>

#include "wisdom/protocol/messages.hpp"

namespace wisdom::libtorch {

/// Where and how a model computes.
struct Compute {
  /// Throws `Fault::unsupported` for what this build or processor cannot do.
  explicit Compute(const Settings& settings);

  /// The first thing in `prepare`: creates a GPU's context, and adds the precision and the kernels to `info`.
  void open(protocol::ModelInfo& info) const;
  /// Adds a GPU's name and driver.
  void describe(protocol::ModelInfo& info) const;
  /// Waits for a GPU's work, so that a clock may be read.
  void synchronize() const;
  [[nodiscard]] std::optional<std::uint64_t> peak_device_bytes() const;

  std::string precision;
  c10::Device device = c10::kCPU;
  c10::ScalarType type = c10::kFloat;  ///< Of the values between layers.
  bool packed = false;                 ///< Our own kernels; otherwise LibTorch's operators, which are the plain path.

 private:
  bool fell_back_ = false;
};

/// LibTorch reports a failed allocation as any other error, and with a stack trace.
template <class Work>
void translating_errors(const Work& work) {
  try {
    work();
  } catch (const c10::OutOfMemoryError&) {
    throw std::bad_alloc();
  } catch (const c10::Error& error) {
    const std::string message = error.what_without_backtrace();
    if (message.find("can't allocate memory") != std::string::npos) throw std::bad_alloc();
    throw std::runtime_error(message);
  }
}

}  // namespace wisdom::libtorch
