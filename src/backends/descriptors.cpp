#include "wisdom/backends/backend.hpp"
#include "wisdom/graph/format.hpp"
#include "wisdom/graph/gguf.hpp"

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
     .capabilities = {interpreter, model_code, generation, files, chat, adapters},
     .packages = {"torch", "transformers"}},
    {.name = "sentence-transformers",
     .launcher = Launcher::python,
     .formats = {kWeights},
     .marker = "modules.json",
     .capabilities = {interpreter, model_code, adapters},
     .packages = {"torch", "transformers", "sentence_transformers"}},
    {.name = "openvino",
     .launcher = Launcher::python,
     .formats = {graph::kOpenVino, graph::kOnnx},
     .files = hub::Format::openvino,
     .extension = ".xml",
     .capabilities = {interpreter, model_code, borrowed_graph, overlapping_calls, tensors},
     .packages = {"openvino"}},
    {.name = "script",
     .launcher = Launcher::python,
     .capabilities = {script, interpreter, model_code, generation, fairseq, tensors, files, chat, adapters}},
    {.name = "server", .launcher = Launcher::client, .capabilities = {http, address, generation, chat}},
    {.name = "llama.cpp",
     .launcher = Launcher::client,
     .formats = {graph::kGgufExtension},
     .files = hub::Format::gguf,
     .extension = graph::kGgufExtension,
     .capabilities = {http, gguf, generation, chat}},
    {.name = "auto",
     .launcher = Launcher::chosen,
     .formats = {kWeights, graph::kTorchScript},
     .capabilities = {interpreter, model_code, packing, generation, fairseq, tensors, files, chat, adapters}},
    {.name = "worker",
     .launcher = Launcher::command,
     .capabilities = {model_code, borrowed_graph, overlapping_calls, packing, generation, fairseq, tensors, files, chat,
                      adapters}},
};

}  // namespace
}  // namespace table

std::span<const Backend> all() { return table::kRows; }

const Backend& native() { return *std::ranges::find(all(), "libtorch", &Backend::name); }

std::vector<Backend> choices_for_weights(const Settings& settings) {
  std::vector choices{native(), named("sentence-transformers"), named("transformers")};
  // Stored runs of `--backend auto` are those of transformers, wherever that runs the model.
  if (named(settings.backend).launcher == Launcher::chosen) std::swap(choices[1], choices[2]);
  return choices;
}

}  // namespace wisdom::backends
