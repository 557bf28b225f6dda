#include "profile.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

#include "wisdom/core/json.hpp"
#include "wisdom/engines/onnxruntime/load.hpp"

namespace wisdom::onnxruntime {
namespace {

using std::chrono::microseconds;

constexpr std::string_view kKernelSuffix = "_kernel_time";

struct Profiled {
  Ort::Session* session = nullptr;
  std::ifstream events;  ///< The runtime's file, which has no name any more, so that no death leaves it behind.
};

Profiled& profiled() {
  static Profiled only;
  return only;
}

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(fs::temp_directory_path() / "wisdom-bench-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path path() const { return path_; }

 private:
  std::string path_;
};

/// PyTorch's exporter names a node by its module and its operator, "/encoder/layer.0/output/dense/MatMul", and the
/// runtime appends to that when it fuses nodes. Operators and fusions begin with a capital, as does "LayerNorm".
std::string layer_of(std::string_view node) {
  if (!node.starts_with('/')) return "";
  if (node.ends_with('/')) node.remove_suffix(1);
  if (node.find("Fusion", node.rfind('/')) != std::string_view::npos) node = node.substr(0, node.rfind('/'));
  const auto last = node.rfind('/');
  return last == 0 || last == std::string_view::npos ? "" : std::string(node.substr(1, last - 1));
}

}  // namespace

void open_profiled(Ort::Session& session, const Ort::Env& environment, const fs::path& graph,
                   Ort::SessionOptions& options) {
  const TemporaryFolder folder;
  options.EnableProfiling((folder.path() / "profile").c_str());
  session = Ort::Session(environment, graph.c_str(), options);
  for (const auto& file : fs::directory_iterator(folder.path())) profiled().events.open(file.path());
  profiled().session = &session;
}

worker::Traced trace(const std::function<void()>& calls) {
  const auto first = Clock::now().time_since_epoch();
  calls();
  auto& [session, events] = profiled();
  if (session == nullptr) return {};
  // Its clock is the calendar's.
  const auto calendar = std::chrono::system_clock::now().time_since_epoch();
  const Duration origin = Clock::now().time_since_epoch() - calendar + Duration(session->GetProfilingStartTimeNs());
  session->EndProfilingAllocated(Ort::AllocatorWithDefaultOptions());

  worker::Traced traced;
  const auto take = [&](int depth, Json::parse_event_t kind, const Json& event) {
    if (depth != 1 || kind != Json::parse_event_t::object_end) return true;
    auto node = event.value("name", "");
    const Duration start = origin + microseconds(event.value("ts", std::int64_t{0}));
    if (!node.ends_with(kKernelSuffix) || start < first) return false;
    node.resize(node.size() - kKernelSuffix.size());
    const microseconds time(event.at("dur").get<std::int64_t>());
    traced.operators.push_back({event.at("args").at("op_name"), start, time});
    if (auto layer = layer_of(node); !layer.empty()) traced.layers.push_back({std::move(layer), start, time});
    return false;
  };
  if (Json::parse(events, take, false).is_discarded()) {
    throw Error(Fault::unsupported, "cannot read ONNX Runtime's profile",
                "it is no JSON, as when the disk is full or a node's name holds a quote", "");
  }
  return traced;
}

}  // namespace wisdom::onnxruntime
