#include "models/bert.hpp"
#include "models/families.hpp"

namespace wisdom::libtorch {

std::unique_ptr<Family> make_distilbert(const ConfigFile& config) {
  auto family = std::make_unique<Bert>(config, BertKeys{.width = "dim",
                                                        .inner_width = "hidden_dim",
                                                        .layers = "n_layers",
                                                        .heads = "n_heads",
                                                        .activation = "activation",
                                                        .usual_layers = 6});
  family->segments.reset();
  family->norm_epsilon = 1e-12;
  family->prefix = "distilbert";
  family->layer_prefix = ".transformer.layer";
  family->layer = {.query = "attention.q_lin",
                   .key = "attention.k_lin",
                   .value = "attention.v_lin",
                   .attention_out = "attention.out_lin",
                   .attention_norm = "sa_layer_norm",
                   .expand = "ffn.lin1",
                   .contract = "ffn.lin2",
                   .out_norm = "output_layer_norm"};
  family->masked_lm = {.transform = "vocab_transform",
                       .norm = "vocab_layer_norm",
                       .decoder = "vocab_projector",
                       .bias = "vocab_projector.bias"};
  family->pooler = "pre_classifier";
  family->pooler_activation = Activation::relu;
  family->head_prefixes = {"vocab_transform.", "vocab_layer_norm.", "vocab_projector.",
                           "pre_classifier.",  "classifier.",       "qa_outputs."};
  return family;
}

}  // namespace wisdom::libtorch
