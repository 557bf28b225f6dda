#include "wisdom/engines/libtorch/family.hpp"

namespace wisdom::libtorch {

EncoderSpec distilbert_spec(const ConfigFile& config) {
  return {
      .prefix = "distilbert",
      .vocabulary = read_dimension(config, "vocab_size", 30522),
      .width = read_dimension(config, "dim", 768),
      .inner_width = read_dimension(config, "hidden_dim", 3072),
      .positions = read_dimension(config, "max_position_embeddings", 512),
      .layers = config.size("n_layers").value_or(6),
      .heads = config.size("n_heads").value_or(12),
      .activation = read_activation(config, "activation"),
      .layer_prefix = ".transformer.layer",
      .layer = {.query = "attention.q_lin",
                .key = "attention.k_lin",
                .value = "attention.v_lin",
                .attention_out = "attention.out_lin",
                .attention_norm = "sa_layer_norm",
                .expand = "ffn.lin1",
                .contract = "ffn.lin2",
                .out_norm = "output_layer_norm"},
      .masked_lm = {.transform = "vocab_transform",
                    .norm = "vocab_layer_norm",
                    .decoder = "vocab_projector",
                    .bias = "vocab_projector.bias"},
      .pooler = "pre_classifier",
      .pooler_activation = Activation::relu,
      .head_prefixes = {"vocab_transform.", "vocab_layer_norm.", "vocab_projector.", "pre_classifier.", "classifier.",
                        "qa_outputs."},
  };
}

}  // namespace wisdom::libtorch
