#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <ATen/record_function.h>
#include <torch/csrc/jit/runtime/interpreter.h>

#include "wisdom/engines/libtorch/load.hpp"

namespace wisdom::libtorch {
namespace {

using protocol::Span;

/// TorchScript inlines its modules, but knows where an instruction came from. It spells a module "query(Linear)".
std::string script_layer() {
  std::string path;
  for (const auto& module : torch::jit::currentModuleHierarchy()) {
    const auto name = std::string_view(module).substr(0, module.find('('));
    if (name == "TOP" || name == "SELF" || name.size() == module.size() || name.starts_with("UNKNOWN")) continue;
    if (!path.empty()) path += '/';
    path += name;
  }
  return path;
}

/// Watches the thread that makes it. The callbacks are plain functions, so they find it through `current`.
class Recorder {
 public:
  Recorder()
      : handle_(at::addThreadLocalCallback(at::RecordFunctionCallback(enter, leave)
                                               .scopes({at::RecordScope::FUNCTION, at::RecordScope::USER_SCOPE}))) {
    current = this;
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() {
    current = nullptr;
    at::removeCallback(handle_);
  }

  [[nodiscard]] worker::Traced traced() const {
    worker::Traced found;
    for (const auto& [name, layer, is_operator, start, end] : events_) {
      if (end < start) continue;
      (is_operator ? found.operators : found.layers).push_back(Span::between(name, start, end));
      if (!layer.empty()) found.layers.push_back(Span::between(layer, start, end));
    }
    return found;
  }

 private:
  struct Event {
    std::string name, script_layer;
    bool is_operator = false;
    Clock::time_point start, end;
  };

  static std::unique_ptr<at::ObserverContext> enter(const at::RecordFunction& function) {
    if (current == nullptr) return nullptr;
    auto& event = current->events_.emplace_back();
    event.name = function.name();
    event.is_operator = function.scope() == at::RecordScope::FUNCTION;
    if (current->open_.empty()) event.script_layer = script_layer();
    current->open_.emplace_back(&function, &event);
    event.start = Clock::now();
    return nullptr;
  }

  static void leave(const at::RecordFunction& function, at::ObserverContext* /*context*/) {
    const auto now = Clock::now();
    if (current == nullptr) return;
    auto& open = current->open_;
    // A scope that a script opens by an operator outlasts that operator, so the last one open need not be this one.
    for (auto entry = open.end(); entry != open.begin();) {
      if ((--entry)->first != &function) continue;
      entry->second->end = now;
      open.erase(entry);
      return;
    }
  }

  static inline thread_local Recorder* current = nullptr;
  at::CallbackHandle handle_;
  std::deque<Event> events_;  ///< Growing it moves nothing, so no operator is charged for that.
  std::vector<std::pair<const at::RecordFunction*, Event*>> open_;
};

}  // namespace

worker::Traced trace(const std::function<void()>& calls) {
  Recorder recorder;  // NOLINT(misc-const-correctness): the callbacks fill it.
  calls();
  return recorder.traced();
}

}  // namespace wisdom::libtorch
