#include "wisdom/engines/libtorch/family.hpp"

namespace wisdom::libtorch {

EncoderSpec bert_spec(const ConfigFile& config) {
  return {
      .prefix = "bert",
      .vocabulary = read_dimension(config, "vocab_size", 30522),
      .width = read_dimension(config, "hidden_size", 768),
      .inner_width = read_dimension(config, "intermediate_size", 3072),
      .positions = read_dimension(config, "max_position_embeddings", 512),
      .segments = read_dimension(config, "type_vocab_size", 2),
      .layers = config.size("num_hidden_layers").value_or(12),
      .heads = config.size("num_attention_heads").value_or(12),
      .norm_epsilon = config.get("layer_norm_eps", 1e-12),
      .activation = read_activation(config, "hidden_act"),
      .layer_prefix = ".encoder.layer",
      .layer = {.query = "attention.self.query",
                .key = "attention.self.key",
                .value = "attention.self.value",
                .attention_out = "attention.output.dense",
                .attention_norm = "attention.output.LayerNorm",
                .expand = "intermediate.dense",
                .contract = "output.dense",
                .out_norm = "output.LayerNorm"},
      .masked_lm = {.transform = "cls.predictions.transform.dense",
                    .norm = "cls.predictions.transform.LayerNorm",
                    .decoder = "cls.predictions.decoder",
                    .bias = "cls.predictions.bias"},
      .pooler = ".pooler.dense",
      .pooler_activation = Activation::tanh,
      .head_prefixes = {".pooler.dense.", "cls.predictions.", "cls.seq_relationship.", "classifier.", "qa_outputs."},
  };
}

}  // namespace wisdom::libtorch
