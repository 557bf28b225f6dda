#include "spec.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "languages.hpp"
#include "wisdom/checkpoint/fairseq.hpp"

namespace wisdom::libtorch::fairseq {
namespace {

using engines::Activation;
using engines::ConfigFile;
using engines::read_dimension;

constexpr int kUsualBeam = 5;
constexpr int kUsualFewestTokens = 2;  // fairseq's --min-len 1 and --max-len-b 200, with the closing token.
constexpr int kUsualMostTokens = 201;
constexpr std::int64_t kUsualPositions = 1024;
constexpr std::string_view kOwnCode = "Time fairseq itself with --script: see docs/python.md.";

/// Each one's heads, which alone cannot be checked against the shapes of the weights.
const std::map<std::string, std::int64_t> kArchitectures{
    {"transformer", 8},
    {"transformer_tiny", 2},
    {"transformer_iwslt_de_en", 4},
    {"transformer_wmt_en_de", 8},
    {"transformer_wmt_en_de_big", 16},
    {"transformer_wmt_en_de_big_t2t", 16},
    {"transformer_vaswani_wmt_en_de_big", 16},
    {"transformer_vaswani_wmt_en_fr_big", 16},
};

const std::map<std::string, Activation> kActivations{
    {"relu", Activation::relu},           {"gelu", Activation::gelu}, {"gelu_accurate", Activation::gelu_tanh},
    {"gelu_fast", Activation::gelu_tanh}, {"tanh", Activation::tanh}, {"linear", Activation::none},
};

/// Options that must be off.
constexpr std::array kNotImplemented{
    "adaptive_input",
    "adaptive_softmax_cutoff",
    "base_layers",
    "char_inputs",
    "cross_self_attention",
    "decoder_layers_to_keep",
    "decoder_xformers_att_config",
    "encoder_layers_to_keep",
    "encoder_xformers_att_config",
    "merge_src_tgt_embed",
    "no_cross_attention",
    "quant_noise_pq",
    "quant_noise_scalar",
    "scale_attn",
    "scale_fc",
    "scale_heads",
    "scale_resids",
};

/// Absent sizes are those of `usual`.
StackSpec read_stack(const ConfigFile& config, const std::string& name, const StackSpec& usual) {
  const auto positions = name == "encoder" ? "max_source_positions" : "max_target_positions";
  StackSpec stack{.name = name,
                  .width = read_dimension(config, name + "_embed_dim", usual.width.size),
                  .inner_width = read_dimension(config, name + "_ffn_embed_dim", usual.inner_width.size),
                  .positions = read_dimension(config, positions, kUsualPositions),
                  .layers = config.size(name + "_layers").value_or(6),
                  .heads = config.size(name + "_attention_heads").value_or(config.choose("arch", kArchitectures, "")),
                  .norm_first = config.get(name + "_normalize_before", false)};
  stack.final_norm = stack.norm_first && !config.get(fmt::format("no_{}_final_norm", name), false);
  if (config.get(name + "_learned_pos", false)) stack.position_kind = Positions::learned;
  if (config.get("no_token_positional_embeddings", false)) stack.position_kind = Positions::none;
  if (stack.width.size % stack.heads != 0) {
    throw config.damaged(name + "_attention_heads",
                         fmt::format("{} does not divide the width, {}", stack.heads, stack.width.size));
  }
  return stack;
}

text::FairseqTextOptions read_text_options(const ConfigFile& config, const protocol::LoadRequest& request) {
  const auto& settings = request.settings;
  const auto& paths = request.paths;
  const auto [source, target] = choose_languages(settings, config, *paths.data_folder);
  return {.source_dictionary = dictionary_of(*paths.data_folder, source),
          .target_dictionary = dictionary_of(*paths.data_folder, target),
          .bpe_codes = paths.bpe_codes,
          .sentencepiece_model = paths.sentencepiece_model,
          .nonbreaking_prefixes = paths.nonbreaking_prefixes,
          .source_lang = source,
          .target_lang = target,
          .moses = !settings.pretokenized,
          .dash_splits = !settings.moses_no_dash_splits,
          .lowercase = settings.lowercase};
}

SearchLimits read_search(const Settings& settings, const engines::Dimension& positions) {
  const auto asked = settings.max_new_tokens.value_or(settings.min_new_tokens.value_or(0));
  if (asked > positions.size) {
    throw Error(Fault::unsupported, fmt::format("cannot generate {} tokens", asked), positions.source,
                "Lower --max-new-tokens and --min-new-tokens.");
  }
  const auto usual_most = std::min<std::int64_t>(std::max(kUsualMostTokens, asked), positions.size);
  const auto most = settings.max_new_tokens.value_or(static_cast<int>(usual_most));
  const auto fewest = settings.min_new_tokens.value_or(std::min(kUsualFewestTokens, most));
  if (fewest > most) throw Error(Fault::input, "--min-new-tokens is above --max-new-tokens", "Change one of them.");
  return {static_cast<std::size_t>(settings.beam.value_or(kUsualBeam)), static_cast<std::size_t>(fewest),
          static_cast<std::size_t>(most), kEnd, kPadding};
}

}  // namespace

Spec read_spec(const protocol::LoadRequest& request) {
  const fs::path path = *request.paths.weights;
  const ConfigFile config(path, checkpoint::read_fairseq_settings(path), kOwnCode);
  Spec spec{.architecture = config.get<std::string>("arch", "")};
  if (spec.architecture.empty()) throw config.damaged("arch", "it is missing");
  config.allow("task", {"translation"});
  spec.encoder = read_stack(config, "encoder", {.width = {512}, .inner_width = {2048}});
  spec.decoder = read_stack(config, "decoder", spec.encoder);
  for (const auto* option : kNotImplemented) config.allow(option, {false, 0});
  for (const auto* option : {"decoder_input_dim", "decoder_output_dim"})
    config.allow(option, {spec.decoder.width.size});
  spec.activation = config.choose("activation_fn", kActivations, "relu");
  spec.scales_embeddings = !config.get("no_scale_embedding", false);
  spec.norms_embeddings = config.get("layernorm_embedding", false);
  spec.shares_all = config.get("share_all_embeddings", false);
  spec.shares_output = spec.shares_all || config.get("share_decoder_input_output_embed", false);
  spec.text = read_text_options(config, request);
  spec.search = read_search(request.settings, spec.decoder.positions);
  return spec;
}

}  // namespace wisdom::libtorch::fairseq
