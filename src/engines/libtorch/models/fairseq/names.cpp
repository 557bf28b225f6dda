#include "names.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace wisdom::libtorch::fairseq {
namespace {

using checkpoint::TensorView;
using Tensors = std::map<std::string, TensorView>;

constexpr auto kOutput = "decoder.output_projection.weight";

/// From its first element to the end of its last.
std::size_t elements_spanned(const TensorView& view) {
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) count += (view.shape[axis] - 1) * view.strides[axis];
  return static_cast<std::size_t>(count);
}

bool has_thirds(const TensorView& view) {
  return !view.shape.empty() && view.shape[0] % 3 == 0 && std::ranges::count(view.shape, 0) == 0;
}

TensorView third_of(TensorView view, std::int64_t index) {
  const auto element_bytes = view.bytes.size() / elements_spanned(view);
  view.shape[0] /= 3;
  const auto first = static_cast<std::size_t>(index * view.shape[0] * view.strides[0]);
  view.bytes = view.bytes.subspan(first * element_bytes, elements_spanned(view) * element_bytes);
  return view;
}

std::string replaced(std::string name, std::string_view from, std::string_view to) {
  const auto at = name.find(from);
  if (at != std::string::npos) name.replace(at, from.size(), to);
  return name;
}

std::string current_name(std::string name) {
  if (name == "decoder.embed_out") return kOutput;
  const bool in_decoder = name.starts_with("decoder.");
  name = replaced(name, ".layer_norms.0.", ".self_attn_layer_norm.");
  name = replaced(name, ".layer_norms.1.", in_decoder ? ".encoder_attn_layer_norm." : ".final_layer_norm.");
  return in_decoder ? replaced(name, ".layer_norms.2.", ".final_layer_norm.") : name;
}

/// A checkpoint that was saved from a GPU holds a copy under each name. fairseq ends up with the last that it loads.
void tie_embeddings(Tensors& tensors, const Spec& spec) {
  if (!spec.shares_output) return;
  const auto kept = tensors.find(tensors.contains(kOutput) ? kOutput : "decoder.embed_tokens.weight");
  if (kept == tensors.end()) return;
  const auto view = kept->second;
  tensors[kOutput] = tensors["decoder.embed_tokens.weight"] = view;
  if (spec.shares_all) tensors["encoder.embed_tokens.weight"] = view;
}

}  // namespace

checkpoint::Checkpoint with_modern_names(checkpoint::Checkpoint file, const Spec& spec) {
  Tensors tensors;
  const auto add = [&](const std::string& name, const TensorView& view) {
    if (tensors.emplace(name, view).second) return;
    throw Error(Fault::model_files, fmt::format("cannot load the checkpoint {}", file.path.string()),
                fmt::format("it has tensor \"{}\" under an older name as well", name), kUseItAsSaved);
  };
  for (const auto& [name, view] : file.tensors) {
    if (name.ends_with(".embed_positions._float_tensor") || name.ends_with(".embed_positions.weights")) continue;
    if (name.find(".in_proj_") != std::string::npos && has_thirds(view)) {
      for (std::int64_t index = 0; const auto* part : {".q_proj.", ".k_proj.", ".v_proj."}) {
        add(replaced(name, ".in_proj_", part), third_of(view, index++));
      }
    } else {
      add(current_name(name), view);
    }
  }
  tie_embeddings(tensors, spec);
  file.tensors = std::move(tensors);
  return file;
}

}  // namespace wisdom::libtorch::fairseq
