#include "graphs.hpp"

#include <fmt/format.h>

#include "names.hpp"
#include "wisdom/graph/onnx.hpp"

namespace wisdom::hub {
namespace {

constexpr std::size_t kMaxDataFiles = 10'000;

void add_names(Names& names, std::string_view folder, const Names& files) {
  for (const auto& file : files) {
    names.push_back(fmt::format("{}/{}", folder, file));
    names.push_back(file);
  }
}

}  // namespace

Names graph_names(const Parts& parts) {
  const bool openvino = parts.format == Format::openvino;
  Names names;
  if (parts.precision == "int8") {
    if (openvino) add_names(names, "openvino", {"openvino_model_qint8_quantized.xml"});
    add_names(names, "onnx", {"model_quantized.onnx", "model_int8.onnx", "model_quint8_avx2.onnx"});
  } else if (openvino) {
    // It lowers the precision of floats itself.
    add_names(names, "openvino", {"openvino_model.xml"});
    add_names(names, "onnx", {"model.onnx"});
  } else {
    add_names(
        names, "onnx",
        {parts.precision == "fp32" || parts.precision == "stored" ? "model.onnx"
                                                                  : fmt::format("model_{}.onnx", parts.precision)});
  }
  return names;
}

Names data_of_graph(const fs::path& path) {
  if (path.extension() == ".xml") return {path.filename().replace_extension(".bin")};
  if (path.extension() != ".onnx") return {};
  const auto refusal = [&](std::string_view cause) {
    return Error(Fault::model_files, fmt::format("cannot use {}", path.string()), cause, "Export it again.");
  };
  const auto files = graph::read_onnx_facts(path).external_files;
  if (files.size() > kMaxDataFiles) throw refusal(fmt::format("it names more than {} files of data", kMaxDataFiles));
  Names names;
  for (const auto& name : files) {
    if (!stays_inside(name))
      throw refusal(fmt::format("its data is in {:.200?}, which is not inside its folder", name));
    names.push_back(fs::path(name).lexically_normal());
  }
  return names;
}

Error no_graph(std::string_view model, const Names& names) {
  return {Fault::unsupported, fmt::format("cannot find a graph for {}", model),
          fmt::format("it has no {}", either(names)),
          "Name an ONNX file, or a model that has one, with --onnx; or try another --precision or --backend. "
          "`wisdom-bench tune` exports one from the weights."};
}

}  // namespace wisdom::hub
