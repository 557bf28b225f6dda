#pragma once

#include <array>
#include <functional>
#include <optional>

#include "wisdom/core/files.hpp"

/// The Python environment that `wisdom-bench setup` makes in our cache.
namespace wisdom::backends {

/// As pip calls them.
inline constexpr std::array kSetupPackages{"torch",     "torchvision", "transformers",  "sentence-transformers",
                                           "peft",      "timm",        "openvino",      "pillow",
                                           "soundfile", "soxr",        "sentencepiece", "protobuf",
                                           "onnx",      "onnxruntime", "onnxscript"};
/// Most of it is the CUDA libraries that come with torch.
inline constexpr std::uint64_t kSetupBytes = 7'000'000'000;

[[nodiscard]] fs::path setup_folder();

/// Its interpreter, if the environment is whole.
[[nodiscard]] std::optional<std::string> setup_python();

/// Whether it has the package that a worker said it lacks, by the name that is imported.
[[nodiscard]] bool setup_provides(std::string_view module);

/// Makes it with uv if that is installed, else with the venv and pip of `python`. `show` gets what those print.
/// Throws `Fault::input` and `Interrupted`.
void make_setup(const std::optional<std::string>& python, const std::function<void(std::string_view)>& show);

}  // namespace wisdom::backends
