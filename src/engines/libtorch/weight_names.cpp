#include "wisdom/engines/libtorch/weight_names.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace wisdom::libtorch {
namespace {

constexpr std::string_view kAnchor = ".embeddings.word_embeddings.weight";

std::string list_some(std::span<const std::string> names) {
  constexpr std::size_t kShown = 6;
  const auto shown = fmt::format("{}", fmt::join(names.first(std::min(names.size(), kShown)), ", "));
  return names.size() > kShown ? fmt::format("{} and {} more", shown, names.size() - kShown) : shown;
}

std::string find_encoder_prefix(const checkpoint::Checkpoint& file) {
  std::vector<std::string> anchors;
  for (const auto& [name, tensor] : file.tensors) {
    if (modern_name(name).ends_with(kAnchor)) anchors.push_back(name);
  }
  if (anchors.empty()) {
    throw Error(Fault::model_files, fmt::format("cannot load the checkpoint {}", file.path.string()),
                fmt::format("none of its {} tensors is called {}", file.tensors.size(), kAnchor.substr(1)),
                "Check that these weights and the config belong to one model.");
  }
  if (anchors.size() > 1) throw unsupported(file.path, "it holds several encoders: " + list_some(anchors));
  const auto name = modern_name(anchors.front());
  return name.substr(0, name.size() - kAnchor.size());
}

[[noreturn]] void refuse(const checkpoint::Checkpoint& file, std::vector<std::string> strangers) {
  // The weights that mark wisdomify's later variants come first, so that they are among those shown.
  const auto marks_variant = [](const std::string& name) { return name == "wiskeys" || name.starts_with("pooler."); };
  std::ranges::stable_partition(strangers, marks_variant);
  const bool variant = marks_variant(strangers.front());
  throw unsupported(file.path, fmt::format("it would ignore these weights{}, and so give wrong answers: {}",
                                           variant ? " of a figurative reverse dictionary" : "", list_some(strangers)));
}

}  // namespace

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

bool belongs_to_head(std::string_view name, const EncoderSpec& spec) {
  return std::ranges::any_of(spec.head_prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

WeightNames name_weights(const checkpoint::Checkpoint& file, const EncoderSpec& spec) {
  const auto encoder = find_encoder_prefix(file);
  const bool has_heads = encoder.ends_with(fmt::format(".{}", spec.prefix));
  const auto model = encoder.substr(0, encoder.size() - (has_heads ? spec.prefix.size() + 1 : 0));

  WeightNames names;
  std::vector<std::string> strangers;
  for (const auto& [in_file, tensor] : file.tensors) {
    auto name = modern_name(in_file);
    if (name.starts_with(encoder + ".")) {
      name.erase(0, encoder.size());
    } else if (name.starts_with(model + ".")) {
      name.erase(0, model.size() + 1);
    } else {
      name.front() = '^';
    }
    if (name == ".embeddings.position_ids" || name == ".embeddings.token_type_ids") continue;
    const bool known = name.starts_with(".embeddings.") || name.starts_with(spec.layer_prefix) ||
                       belongs_to_head(name, spec) || name == kCandidateTable ||
                       (spec.distance_bias && name == spec.distance_bias->name);
    if (!known || !names.emplace(name, in_file).second) strangers.push_back(in_file);
  }
  if (!strangers.empty()) refuse(file, std::move(strangers));
  return names;
}

}  // namespace wisdom::libtorch
