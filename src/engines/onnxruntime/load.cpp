#include "wisdom/engines/onnxruntime/load.hpp"

#include <algorithm>
#include <array>
#include <list>

#include <fmt/format.h>
#include <onnxruntime_cxx_api.h>

#include "profile.hpp"
#include "wisdom/engines/tasks/graph.hpp"
#include "wisdom/engines/tasks/text_setup.hpp"
#include "wisdom/engines/tasks/tokenizing.hpp"
#include "wisdom/graph/onnx.hpp"

namespace wisdom::onnxruntime {
namespace {

using protocol::Dtype;
using protocol::Stage;

// In the order of `Dtype`.
constexpr std::array kElementTypes{
    ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL,    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8,   ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,   ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64,  ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16,  ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,  ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE};

std::optional<Dtype> dtype_of(ONNXTensorElementDataType type) {
  const auto* found = std::ranges::find(kElementTypes, type);
  return found == kElementTypes.end() ? std::nullopt : std::optional(static_cast<Dtype>(found - kElementTypes.begin()));
}

/// The runtime reports a failed allocation as any other error.
Fault fault_of(const Ort::Exception& error) {
  const std::string_view words = error.what();
  if (words.find("Failed to allocate memory") != std::string_view::npos ||
      words.find("bad_alloc") != std::string_view::npos) {
    throw std::bad_alloc();
  }
  const auto code = error.GetOrtErrorCode();
  return code == ORT_NOT_IMPLEMENTED || code == ORT_INVALID_ARGUMENT ? Fault::unsupported : Fault::model_files;
}

std::vector<const char*> pointers_to(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const auto& name : names) pointers.push_back(name.c_str());
  return pointers;
}

class OnnxGraph final : public engines::Graph {
 public:
  OnnxGraph(const protocol::LoadRequest& request, const worker::TimeStage& time_stage)
      : path_(*request.paths.weights), asked_(request.settings.precision) {
    time_stage(Stage::prepare, [&] {
      environment_ = Ort::Env(ORT_LOGGING_LEVEL_WARNING, "wisdom-bench");
      environment_.DisableTelemetryEvents();
    });
    // One call reads the file, optimises the graph and packs the weights.
    time_stage(Stage::checkpoint, [&] { open(*request.settings.threads); });
  }

  std::vector<engines::Port> inputs() const override {
    std::vector<engines::Port> ports;
    ports.reserve(input_names_.size());
    for (const auto& name : input_names_) {
      const auto type = session_.GetInputTypeInfo(ports.size());
      const bool is_tensor = type.GetONNXType() == ONNX_TYPE_TENSOR;
      const auto dtype = is_tensor ? dtype_of(type.GetTensorTypeAndShapeInfo().GetElementType()) : std::nullopt;
      if (!dtype) {
        throw Error(Fault::unsupported, fmt::format("cannot feed the graph {}", path_.string()),
                    fmt::format("its input \"{}\" is no tensor of NumPy's numbers", name), "Feed it with --script.");
      }
      ports.push_back({name, dtype, type.GetTensorTypeAndShapeInfo().GetShape()});
    }
    return ports;
  }

  void describe(protocol::ModelInfo& info) const override {
    const auto facts = graph::read_onnx_facts(path_);
    info.architecture = "onnx";
    info.precision = facts.precision;
    if (facts.parameters > 0) info.parameters = facts.parameters;
    if (copied_) {
      info.warnings.emplace_back(
          "ONNX Runtime refuses the links to this graph's external data, so it was given a copy, which costs load time "
          "and memory. A folder of plain files is loaded without one.");
    }
    if (facts.precision.starts_with("int") && facts.precision != asked_)
      info.notes.push_back(
          fmt::format("The graph is quantised, so these are the times and answers of {}.", facts.precision));
    if (facts.precision != "fp16") return;
    info.precision = "fp16 weights";
    info.warnings.emplace_back(
        "The graph is in fp16, but ONNX Runtime casts to fp32 wherever the CPU has no fp16 kernel, as on x86-64 for "
        "nearly every operator.");
  }

  void bind(std::span<protocol::Tensor> tensors) override {
    tensors_ = tensors;
    arguments_.clear();
    for (auto& [dtype, shape, bytes, image] : tensors) {
      arguments_.push_back(Ort::Value::CreateTensor(memory_, bytes.data(), bytes.size(), shape.data(), shape.size(),
                                                    kElementTypes.at(static_cast<std::size_t>(dtype))));
    }
  }

  void run() override {
    outputs_.clear();
    try {
      outputs_ = session_.Run(Ort::RunOptions(nullptr), input_pointers_.data(), arguments_.data(), arguments_.size(),
                              output_pointers_.data(), output_pointers_.size());
    } catch (const Ort::Exception& error) {
      throw engines::refused_run(fault_of(error), "ONNX Runtime", tensors_, error.what());
    }
  }

  std::vector<engines::Result> results() override {
    std::vector<engines::Result> results;
    for (std::size_t at = 0; at < outputs_.size(); ++at) {
      if (!outputs_[at].IsTensor() || !outputs_[at].HasValue()) continue;
      const auto type = outputs_[at].GetTensorTypeAndShapeInfo();
      if (const auto dtype = dtype_of(type.GetElementType())) {
        results.push_back({*dtype, type.GetShape(), outputs_[at].GetTensorRawData(), output_names_[at]});
      }
    }
    return results;
  }

 private:
  void start_session(Ort::SessionOptions& options) {
    if (worker::is_profiled()) {
      open_profiled(session_, environment_, path_, options);
    } else {
      session_ = Ort::Session(environment_, path_.c_str(), options);
    }
  }

  /// The front end has checked that the data's names stay inside the graph's folder.
  void start_session_from_memory(Ort::SessionOptions& options) {
    std::list<MappedFile> files;
    for (const auto& name : graph::read_onnx_facts(path_).external_files) {
      const auto bytes = files.emplace_back(path_.parent_path() / name, Fault::model_files).bytes();
      auto* start = const_cast<char*>(reinterpret_cast<const char*>(bytes.data()));
      options.AddExternalInitializersFromFilesInMemory({name}, {start}, {bytes.size()});
    }
    start_session(options);
  }

  void open(int threads) {
    try {
      Ort::SessionOptions options;
      options.SetIntraOpNumThreads(threads);
      try {
        start_session(options);
      } catch (const Ort::Exception& error) {
        // The hub's cache may keep a graph and its data in different folders, behind links that the runtime refuses.
        copied_ =
            fs::is_symlink(path_) && std::string_view(error.what()).find("External data path") != std::string::npos;
        if (!copied_) throw;
        start_session_from_memory(options);
      }
    } catch (const Ort::Exception& error) {
      throw Error(fault_of(error), fmt::format("ONNX Runtime cannot load {}", path_.string()), error.what(),
                  fmt::format("Export it for ONNX Runtime {}, or try --backend openvino.", Ort::GetVersionString()));
    }
    input_names_ = session_.GetInputNames();
    output_names_ = session_.GetOutputNames();
    input_pointers_ = pointers_to(input_names_);
    output_pointers_ = pointers_to(output_names_);
  }

  fs::path path_;
  std::string asked_;  ///< The precision.
  bool copied_ = false;
  Ort::Env environment_{nullptr};
  Ort::Session session_{nullptr};
  Ort::MemoryInfo memory_ = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  std::vector<std::string> input_names_, output_names_;
  std::vector<const char*> input_pointers_, output_pointers_;
  std::span<const protocol::Tensor> tensors_;
  std::vector<Ort::Value> arguments_, outputs_;
};

}  // namespace

protocol::EngineInfo engine_info() {
  return {"onnxruntime", {{"onnxruntime", Ort::GetVersionString()}, {"compiler", __VERSION__}}};
}

std::unique_ptr<worker::Model> load(const protocol::LoadRequest& request, const worker::TimeStage& time_stage) {
  engines::require_cpu(request.settings);
  if (request.settings.task == "tokenize") return engines::load_tokenizing(request, time_stage);
  return engines::load_graph(request, time_stage, [&] { return std::make_unique<OnnxGraph>(request, time_stage); });
}

}  // namespace wisdom::onnxruntime
