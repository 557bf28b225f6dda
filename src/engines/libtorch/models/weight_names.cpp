#include "models/weight_names.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace wisdom::libtorch {
namespace {

/// Without what wrappers add, and with a dot in front, so that every part of it starts with one.
std::string modern_name(std::string_view in_file) {
  auto name = "." + std::string(in_file);
  for (const std::string_view wrapper : {".module.", "._orig_mod."}) {
    for (auto at = name.find(wrapper); at != std::string::npos; at = name.find(wrapper, at)) {
      name.erase(at, wrapper.size() - 1);
    }
  }
  if (name.ends_with("LayerNorm.gamma")) name.replace(name.rfind('.'), std::string::npos, ".weight");
  if (name.ends_with("LayerNorm.beta")) name.replace(name.rfind('.'), std::string::npos, ".bias");
  return name;
}

std::string list_some(std::span<const std::string> names) {
  constexpr std::size_t kShown = 6;
  const auto shown = fmt::format("{}", fmt::join(names.first(std::min(names.size(), kShown)), ", "));
  return names.size() > kShown ? fmt::format("{} and {} more", shown, names.size() - kShown) : shown;
}

std::string find_prefix(const checkpoint::Checkpoint& file, std::string_view anchor) {
  std::vector<std::string> anchors;
  for (const auto& [name, tensor] : file.tensors) {
    if (modern_name(name).ends_with(anchor)) anchors.push_back(name);
  }
  if (anchors.empty()) {
    // Of a tied pair, safetensors may have kept the output layer's name.
    for (const auto* output_layer : {"lm_head.weight", "decoder.weight"}) {
      if (file.tensors.contains(output_layer))
        throw engines::unsupported(file.path, fmt::format("it has {} and no {}", output_layer, anchor.substr(1)));
    }
    throw Error(Fault::model_files, fmt::format("cannot load the checkpoint {}", file.path.string()),
                fmt::format("none of its {} tensors is called {}", file.tensors.size(), anchor.substr(1)),
                "Check that these weights and the config belong to one model.");
  }
  if (anchors.size() > 1) throw engines::unsupported(file.path, "it holds several models: " + list_some(anchors));
  const auto name = modern_name(anchors.front());
  return name.substr(0, name.size() - anchor.size());
}

[[noreturn]] void refuse(const checkpoint::Checkpoint& file, std::vector<std::string> strangers) {
  // The weights that mark wisdomify's later variants come first, so that they are among those shown.
  const auto marks_variant = [](const std::string& name) { return name == "wiskeys" || name.starts_with("pooler."); };
  std::ranges::stable_partition(strangers, marks_variant);
  const bool variant = marks_variant(strangers.front());
  throw engines::unsupported(file.path,
                             fmt::format("it would ignore these weights{}, and so give wrong answers: {}",
                                         variant ? " of a figurative reverse dictionary" : "", list_some(strangers)));
}

}  // namespace

WeightNames name_by_anchor(const checkpoint::Checkpoint& file, std::string_view anchor, std::string_view prefix,
                           const std::function<Role(std::string_view)>& role_of) {
  const auto stack = find_prefix(file, anchor);
  const bool has_heads = stack.ends_with(fmt::format(".{}", prefix));
  const auto model = stack.substr(0, stack.size() - (has_heads ? prefix.size() + 1 : 0));

  WeightNames names;
  std::vector<std::string> strangers;
  for (const auto& [in_file, tensor] : file.tensors) {
    auto name = modern_name(in_file);
    if (name.starts_with(stack + ".")) {
      name.erase(0, stack.size());
    } else if (name.starts_with(model + ".")) {
      name.erase(0, model.size() + 1);
    } else {
      name.front() = '^';
    }
    const auto role = name == kCandidateTable ? Role::weight : role_of(name);
    if (role == Role::implied) continue;
    if (role == Role::stranger || !names.emplace(name, in_file).second) strangers.push_back(in_file);
  }
  if (!strangers.empty()) refuse(file, std::move(strangers));
  return names;
}

}  // namespace wisdom::libtorch
