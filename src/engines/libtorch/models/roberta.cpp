#include "models/bert.hpp"
#include "models/families.hpp"
#include "wisdom/engines/tasks/text_setup.hpp"

namespace wisdom::libtorch {

std::unique_ptr<Bert> read_roberta(const ConfigFile& config) {
  auto family = std::make_unique<Bert>(config);
  family->prefix = "roberta";
  family->vocabulary =
      read_dimension(config, "vocab_size", config.get<std::string>("model_type", "") == "roberta" ? 50265 : 30522);
  family->padding_id = engines::padding_before_positions(config);
  family->masked_lm = {.transform = "lm_head.dense",
                       .norm = "lm_head.layer_norm",
                       .decoder = "lm_head.decoder",
                       .bias = "lm_head.bias",
                       .activation = Activation::gelu};
  family->pooler = "classifier.dense";
  family->last_layer = "classifier.out_proj";
  family->head_prefixes = {".pooler.dense.", "lm_head.", "classifier.", "qa_outputs."};
  return family;
}

std::unique_ptr<Family> make_roberta(const ConfigFile& config) { return read_roberta(config); }

}  // namespace wisdom::libtorch
