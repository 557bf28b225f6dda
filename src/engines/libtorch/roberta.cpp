#include "wisdom/engines/libtorch/family.hpp"
#include "wisdom/engines/tasks/text_setup.hpp"

namespace wisdom::libtorch {

EncoderSpec roberta_spec(const ConfigFile& config) {
  auto spec = bert_spec(config);
  spec.prefix = "roberta";
  spec.vocabulary =
      read_dimension(config, "vocab_size", config.get<std::string>("model_type", "") == "roberta" ? 50265 : 30522);
  spec.padding_id = engines::padding_before_positions(config);
  spec.masked_lm = {.transform = "lm_head.dense",
                    .norm = "lm_head.layer_norm",
                    .decoder = "lm_head.decoder",
                    .bias = "lm_head.bias",
                    .activation = Activation::gelu};
  spec.pooler = "classifier.dense";
  spec.classifier = "classifier.out_proj";
  spec.head_prefixes = {".pooler.dense.", "lm_head.", "classifier.", "qa_outputs."};
  return spec;
}

}  // namespace wisdom::libtorch
