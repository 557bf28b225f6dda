#include "wisdom/engines/libtorch/network_model.hpp"

#include <utility>

#include <ATen/Parallel.h>
#include <fmt/format.h>

namespace wisdom::libtorch {

protocol::ModelInfo NetworkModel::info() const {
  auto described = facts;
  compute.describe(described);
  return described;
}

void NetworkModel::load_weights(const worker::TimeStage& time_stage, const std::function<Weights()>& build,
                                const std::function<void(Weights&)>& finish) {
  std::optional<Weights> weights;
  time_stage(protocol::Stage::checkpoint, [&] {
    at::set_num_threads(threads_);  // Converting weights to fp32 already uses them.
    facts.parameters = weights.emplace(build()).parameters();
  });
  time_stage(protocol::Stage::prepare, [&] {
    compute.open(facts);
    if (finish) finish(*weights);
    weights->prepare();
    weights.reset();
  });
}

void check_vocabulary(const text::Tokenizer& tokenizer, const Extent& vocabulary) {
  if (std::cmp_less_equal(tokenizer.size(), vocabulary.size)) return;
  throw Error(Fault::model_files, fmt::format("cannot use the tokenizer {}", tokenizer.source().string()),
              fmt::format("its vocabulary of {} tokens is larger than the embedding table: {}", tokenizer.size(),
                          vocabulary.source),
              "Use the tokenizer that the model was trained with: see --tokenizer.");
}

}  // namespace wisdom::libtorch
