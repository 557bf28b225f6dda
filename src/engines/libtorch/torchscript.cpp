#include "torchscript.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <ATen/Parallel.h>
#include <caffe2/serialize/inline_container.h>
#include <fmt/format.h>
#include <torch/csrc/jit/serialization/import_read.h>
#include <torch/script.h>

namespace wisdom::libtorch {
namespace {

using protocol::Dtype;
using protocol::Stage;

/// The profiling executor watches one call and optimises in the next, and does both again for each new shape.
constexpr int kWarmUpPasses = 5;

// In the order of `Dtype`.
constexpr std::array kScalarTypes{at::kBool,   at::kChar,   at::kShort,  at::kInt,  at::kLong,  at::kByte,
                                  at::kUInt16, at::kUInt32, at::kUInt64, at::kHalf, at::kFloat, at::kDouble};

std::optional<Dtype> dtype_of(at::ScalarType type) {
  const auto* found = std::ranges::find(kScalarTypes, type);
  return found == kScalarTypes.end() ? std::nullopt : std::optional(static_cast<Dtype>(found - kScalarTypes.begin()));
}

/// Without a C++ stack trace, and of the interpreter's traceback the last line, which has the cause.
std::string words_of(const std::exception& error) {
  const auto* own = dynamic_cast<const c10::Error*>(&error);
  std::string words = own == nullptr ? error.what() : own->what_without_backtrace();
  if (words.find("can't allocate memory") != std::string::npos) throw std::bad_alloc();
  if (const auto cause = words.rfind("\nRuntimeError: "); cause != std::string::npos) words.erase(0, cause + 1);
  return words;
}

/// What a module's weights are made of.
struct WeightCounts {
  void add(const c10::IValue& value) {
    if (value.isObject()) quantised |= value.type()->repr_str().find("classes.quantized") != std::string::npos;
    if (!value.isTensor() || !value.toTensor().defined()) return;
    const auto& tensor = value.toTensor();
    if (tensor.is_floating_point() && seen.insert(tensor.unsafeGetTensorImpl()).second) {
      elements[tensor.scalar_type()] += tensor.numel();
    }
  }

  [[nodiscard]] std::string precision() const {
    static const std::map<at::ScalarType, std::string> names{
        {at::kDouble, "fp64"}, {at::kFloat, "fp32"}, {at::kHalf, "fp16"}, {at::kBFloat16, "bf16"}};
    if (quantised) return "int8";
    const auto most = std::ranges::max_element(elements, {}, [](const auto& entry) { return entry.second; });
    if (most == elements.end()) return "fp32";
    return names.contains(most->first) ? names.at(most->first) : std::string(c10::toString(most->first));
  }

  std::set<const void*> seen;
  std::map<at::ScalarType, std::int64_t> elements;
  bool quantised = false;
};

class ScriptGraph final : public engines::Graph {
 public:
  ScriptGraph(const protocol::LoadRequest& request, const worker::TimeStage& time_stage)
      : path_(*request.paths.weights) {
    time_stage(Stage::checkpoint, [&] {
      at::set_num_threads(*request.settings.threads);
      try {
        module_ = torch::jit::load(path_, at::kCPU);
        forward_ = module_.get_method("forward");
      } catch (const std::bad_alloc&) {
        throw;
      } catch (const std::exception& error) {
        throw Error(Fault::model_files, fmt::format("LibTorch cannot load {}", path_), words_of(error),
                    "If it uses operators of another library, such as torchvision's, time it with --script.");
      }
    });
    time_stage(Stage::prepare, [&] { module_.eval(); });
  }

  std::vector<engines::Port> inputs() const override {
    const auto examples = traced_inputs();
    std::vector<engines::Port> ports;
    // The first is `self`.
    for (const auto& argument : std::span(forward_->function().getSchema().arguments()).subspan(1)) {
      if (argument.default_value()) break;
      if (!c10::TensorType::get()->isSubtypeOf(*argument.type())) {
        throw Error(Fault::unsupported, fmt::format("cannot feed the graph {}", path_),
                    fmt::format("its input \"{}\" is a {}, not a tensor", argument.name(), argument.type()->repr_str()),
                    "Feed it with --script.");
      }
      const auto number = ports.size();
      auto& port = ports.emplace_back(engines::Port{.name = argument.name(), .binding = false});
      if (number >= examples.size() || !examples[number].isTensor()) continue;
      const auto& example = examples[number].toTensor();
      port.dtype = dtype_of(example.scalar_type());
      port.shape = example.sizes().vec();
      if (example.dim() > 0) port.shape->front() = -1;
    }
    return ports;
  }

  void describe(protocol::ModelInfo& info) const override {
    WeightCounts counts;
    for (const auto& attribute : module_.attributes()) counts.add(attribute);
    // A frozen module has its weights as constants.
    for (const auto* node : forward_->graph()->nodes()) {
      if (node->kind() != c10::prim::Constant || node->output()->type()->kind() == c10::FunctionType::Kind) continue;
      if (const auto value = torch::jit::toIValue(node->output())) counts.add(*value);
    }
    info.architecture = "torchscript";
    info.precision = counts.precision();
    info.warm_up_passes = kWarmUpPasses;
    if (counts.quantised) return;  // Its packed weights cannot be counted.
    for (const auto& [type, count] : counts.elements) info.parameters = info.parameters.value_or(0) + count;
  }

  void bind(std::span<protocol::Tensor> tensors) override {
    tensors_ = tensors;
    arguments_.clear();
    for (auto& [dtype, shape, bytes, image] : tensors) {
      // A copy, for the alignment that LibTorch gives its own tensors.
      arguments_.emplace_back(
          at::from_blob(bytes.data(), shape, kScalarTypes.at(static_cast<std::size_t>(dtype))).clone());
    }
  }

  void run() override {
    output_ = {};
    held_.clear();
    try {
      output_ = (*forward_)(arguments_);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      throw engines::refused_run(Fault::model_files, "TorchScript", tensors_, words_of(error));
    }
  }

  std::vector<engines::Result> results() override {
    std::vector<engines::Result> results;
    collect(output_, "", results);
    return results;
  }

 private:
  /// `torch.jit.trace` saves its example, which is all that the file says about its inputs.
  std::vector<c10::IValue> traced_inputs() const {
    caffe2::serialize::PyTorchStreamReader reader(path_);
    if (!reader.hasRecord("traced_inputs.pkl")) return {};
    const auto methods = torch::jit::readArchiveAndTensors("traced_inputs", "", "traced_inputs/", std::nullopt,
                                                           std::nullopt, at::kCPU, reader)
                             .toGenericDict();
    const auto found = methods.find("forward");
    return found == methods.end() ? std::vector<c10::IValue>() : found->value().toListRef().vec();
  }

  void collect(const c10::IValue& value, std::string_view name, std::vector<engines::Result>& results) {
    if (value.isTensor() && value.toTensor().defined()) {
      const auto& tensor = value.toTensor();
      const auto dtype = dtype_of(tensor.scalar_type());
      const auto plain = tensor.is_quantized() ? tensor.dequantize() : tensor;
      const auto& held = held_.emplace_back((dtype ? plain : plain.to(at::kFloat)).contiguous());
      results.push_back({dtype.value_or(Dtype::float32), held.sizes().vec(), held.const_data_ptr(), name});
    } else if (value.isTuple()) {
      for (const auto& part : value.toTupleRef().elements()) collect(part, "", results);
    } else if (value.isList()) {
      for (const auto& part : value.toListRef()) collect(part, "", results);
    } else if (value.isGenericDict()) {
      for (const auto& entry : value.toGenericDict()) {
        collect(entry.value(), entry.key().isString() ? entry.key().toStringView() : "", results);
      }
    }
  }

  c10::InferenceMode no_gradients_;
  std::string path_;
  torch::jit::Module module_;
  std::optional<torch::jit::Method> forward_;
  std::span<const protocol::Tensor> tensors_;
  std::vector<c10::IValue> arguments_;
  c10::IValue output_;
  std::vector<at::Tensor> held_;  ///< What the results point into.
};

}  // namespace

std::unique_ptr<engines::Graph> open_torchscript(const protocol::LoadRequest& request,
                                                 const worker::TimeStage& time_stage) {
  return std::make_unique<ScriptGraph>(request, time_stage);
}

}  // namespace wisdom::libtorch
