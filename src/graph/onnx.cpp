#include "wisdom/graph/onnx.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "wisdom/core/protobuf.hpp"

namespace wisdom::graph {
namespace {

using protobuf::Malformed;
using protobuf::take_field;
using protobuf::take_varint;

constexpr int kDeepestGraph = 32;
constexpr double kMostElements = 1e15;

// The numbers of onnx.proto's fields and types.
constexpr std::uint64_t kModelGraph = 7, kModelFunction = 25, kFunctionNode = 7;
constexpr std::uint64_t kGraphNode = 1, kGraphInitializer = 5, kGraphSparse = 15;
constexpr std::uint64_t kNodeOperator = 4, kNodeAttribute = 5;
constexpr std::uint64_t kAttributeTensor = 5, kAttributeGraph = 6, kAttributeSparse = 22;
constexpr std::uint64_t kTensorSizes = 1, kTensorType = 2, kTensorExternal = 13;
constexpr std::uint64_t kSparseSizes = 3;
constexpr std::uint64_t kEntryKey = 1, kEntryValue = 2;
constexpr std::uint64_t kInt32 = 6, kInt64 = 7;
const std::map<std::uint64_t, std::string_view> kFloatTypes{{1, "fp32"}, {10, "fp16"}, {11, "fp64"}, {16, "bf16"}};

/// By their numbers in `TensorProto.DataType`.
const std::map<std::uint64_t, std::string> kQuantisedTypes{{2, "int8"},  {3, "int8"},  {4, "int16"}, {5, "int16"},
                                                           {17, "fp8"},  {18, "fp8"},  {19, "fp8"},  {20, "fp8"},
                                                           {21, "int4"}, {22, "int4"}, {23, "fp4"}};

class OnnxScanner {
 public:
  void read_graph(std::string_view rest, int depth) {
    if (depth > kDeepestGraph) throw Malformed();
    while (!rest.empty()) {
      const auto field = take_field(rest);
      if (field.number == kGraphNode) read_node(field.bytes, depth);
      if (field.number == kGraphInitializer) read_tensor(field.bytes);
      if (field.number == kGraphSparse) read_sparse(field.bytes);
    }
  }

  void read_function(std::string_view rest) {
    while (!rest.empty()) {
      if (const auto field = take_field(rest); field.number == kFunctionNode) read_node(field.bytes, 0);
    }
  }

  OnnxFacts finish() {
    if (facts_.precision.empty()) {
      const auto most = std::ranges::max_element(floats_, {}, [](const auto& entry) { return entry.second; });
      facts_.precision = most == floats_.end() ? "fp32" : most->first;
    }
    if (facts_.precision == "int8" && !narrow_.empty()) {
      facts_.precision = std::ranges::max_element(narrow_, {}, [](const auto& entry) { return entry.second; })->first;
    }
    facts_.parameters = static_cast<std::int64_t>(std::min(parameters_, kMostElements));
    return std::move(facts_);
  }

 private:
  void read_node(std::string_view rest, int depth) {
    while (!rest.empty()) {
      auto [number, wire, value, bytes] = take_field(rest);
      if (number == kNodeOperator) read_operator(bytes);
      while (number == kNodeAttribute && !bytes.empty()) {
        const auto part = take_field(bytes);
        if (part.number == kAttributeTensor) read_tensor(part.bytes);
        if (part.number == kAttributeSparse) read_sparse(part.bytes);
        if (part.number == kAttributeGraph) read_graph(part.bytes, depth + 1);
      }
    }
  }

  void read_operator(std::string_view name) {
    if (name == "MatMulNBits" || name == "MatMulBnb4") facts_.precision = "int4";
    const bool quantised = name.starts_with("QLinear") || name.starts_with("DynamicQuantize") ||
                           name.find("Integer") != std::string_view::npos || name == "DequantizeLinear" ||
                           name == "QGemm" || name == "QAttention";
    if (quantised && facts_.precision.empty()) facts_.precision = "int8";
  }

  void read_tensor(std::string_view rest) {
    double elements = 1;
    std::uint64_t type = 0;
    while (!rest.empty()) {
      auto [number, wire, value, bytes] = take_field(rest);
      if (number == kTensorSizes && value) elements *= static_cast<double>(*value);
      while (number == kTensorSizes && !bytes.empty()) elements *= static_cast<double>(take_varint(bytes));
      if (number == kTensorType) type = value.value_or(0);
      if (number == kTensorExternal) read_external(bytes);
    }
    if (!(elements < kMostElements)) throw Malformed();
    if (type != kInt32 && type != kInt64) parameters_ += elements;
    if (const auto name = kFloatTypes.find(type); name != kFloatTypes.end()) floats_[name->second] += elements;
    if (const auto name = kQuantisedTypes.find(type); name != kQuantisedTypes.end()) narrow_[name->second] += elements;
  }

  /// Its values and its indices are tensors.
  void read_sparse(std::string_view rest) {
    while (!rest.empty()) {
      if (const auto field = take_field(rest); field.number != kSparseSizes) read_tensor(field.bytes);
    }
  }

  void read_external(std::string_view rest) {
    std::map<std::uint64_t, std::string_view> entry;
    while (!rest.empty()) {
      const auto field = take_field(rest);
      entry[field.number] = field.bytes;
    }
    if (entry[kEntryKey] == "location") facts_.external_files.emplace(entry[kEntryValue]);
  }

  OnnxFacts facts_;
  std::map<std::string, double> narrow_;  ///< Elements by quantised type.
  double parameters_ = 0;
  std::map<std::string_view, double> floats_;
};

}  // namespace

OnnxFacts read_onnx_facts(const fs::path& path) {
  const MappedFile file(path, Fault::model_files);
  std::string_view rest(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
  refuse_lfs_pointer(path, rest, Fault::model_files);
  try {
    OnnxScanner scanner;
    bool has_graph = false;
    while (!rest.empty()) {
      const auto field = take_field(rest);
      // Protocol Buffers merges a message that comes twice.
      if (field.number == kModelGraph) scanner.read_graph(field.bytes, 0);
      if (field.number == kModelFunction) scanner.read_function(field.bytes);
      has_graph |= field.number == kModelGraph;
    }
    if (!has_graph) throw Malformed();
    return scanner.finish();
  } catch (const Malformed&) {
    throw Error(Fault::model_files, fmt::format("cannot read the graph {}", path.string()),
                "it is cut off, or is no ONNX file", "Get a whole copy, or export it again.");
  }
}

}  // namespace wisdom::graph
