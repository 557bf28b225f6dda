#include "wisdom/backends/backend.hpp"
#include "wisdom/graph/format.hpp"

namespace wisdom::backends {
namespace table {
namespace {

using enum Capability;

constexpr std::initializer_list<Backend> kRows{
    {.name = "libtorch",
     .formats = {kWeights, graph::kTorchScript},
     .capabilities = {packing, generation, fairseq, tensors, micro}},
    {.name = "onnxruntime",
     .formats = {graph::kOnnx},
     .files = hub::Format::onnx,
     .extension = ".onnx",
     .capabilities = {borrowed_graph, tensors}},
    {.name = "transformers",
     .launcher = Launcher::python,
     .formats = {kWeights},
     .capabilities = {interpreter, model_code, generation},
     .packages = {"torch", "transformers"}},
    {.name = "openvino",
     .launcher = Launcher::python,
     .formats = {graph::kOpenVino, graph::kOnnx},
     .files = hub::Format::openvino,
     .extension = ".xml",
     .capabilities = {interpreter, model_code, borrowed_graph, overlapping_calls, tensors},
     .packages = {"openvino"}},
    {.name = "script",
     .launcher = Launcher::python,
     .capabilities = {script, interpreter, model_code, generation, fairseq, tensors}},
    {.name = "auto",
     .launcher = Launcher::chosen,
     .formats = {kWeights, graph::kTorchScript},
     .capabilities = {interpreter, model_code, packing, generation, fairseq, tensors}},
    {.name = "worker",
     .launcher = Launcher::command,
     .capabilities = {model_code, borrowed_graph, overlapping_calls, packing, generation, fairseq, tensors}},
};

}  // namespace
}  // namespace table

std::span<const Backend> all() { return table::kRows; }

const Backend& native() { return *std::ranges::find(all(), "libtorch", &Backend::name); }

const Backend& fallback() { return *std::ranges::find(all(), "transformers", &Backend::name); }

}  // namespace wisdom::backends
