#include "wisdom/engines/tasks/pipeline.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "task_table.hpp"
#include "wisdom/engines/tasks/task_choice.hpp"

namespace wisdom::engines {
namespace {

const TaskRow& row_of_task(const TextSetup& setup, const fs::path& file, std::string_view network) {
  const auto* row = std::ranges::find(kTaskTable, setup.task, &TaskRow::name);
  if (row != kTaskTable.end()) return *row;
  const auto origin =
      setup.request.settings.task ? "" : fmt::format(", the task of {},", architecture_of(setup.config));
  throw unsupported(file, fmt::format("{}{} is not implemented for {}", setup.task, origin, network));
}

}  // namespace

void require_pipeline_task(const TextSetup& setup, const fs::path& file, std::string_view network) {
  row_of_task(setup, file, network);
}

Pipeline::Pipeline(const TextSetup& setup, Network& network)
    : network_(network),
      setup_(setup),
      one_segment_(network.lacks_second_segment()),
      task_(row_of_task(setup, setup.config.path(), "this model").make(setup, network)),
      preprocessor_(
          *setup.tokenizer, setup.task, setup.max_length(),
          [task = task_.get()](std::string_view text, std::size_t most) { return task->encode(text, most); }) {}

void Pipeline::prepare(protocol::ModelInfo& info) {
  setup_.describe(info);
  task_->prepare(info);
}

void Pipeline::stage(const protocol::Batch& batch) {
  references_.clear();
  for (const auto& input : batch) references_.push_back(input.reference);
}

void Pipeline::tokenize(const protocol::Batch& batch) {
  inputs_.clear();
  for (const auto& input : batch) {
    auto& tokenized = inputs_.emplace_back(preprocessor_(input));
    require_tokens(tokenized, input);
    if (tokenized.encoding.first_segment < tokenized.encoding.ids.size() && one_segment_) {
      throw Error(Fault::unsuited, "this model cannot take a pair",
                  "its tokenizer gives the second text a segment of its own, but its config sets type_vocab_size to 1",
                  "Give single texts, or take token_type_ids out of model_input_names in its tokenizer_config.json.");
    }
    tokenized.read = task_->tokens_to_read(tokenized.encoding.ids);
  }
  network_.set_batch(inputs_);
}

void Pipeline::decode() {
  predictions_.clear();
  for (std::size_t input = 0; input < inputs_.size(); ++input) {
    predictions_.push_back(task_->decode(network_.output(input)));
  }
}

std::vector<protocol::Answer> Pipeline::answers() const {
  std::vector<protocol::Answer> answers;
  for (std::size_t input = 0; input < inputs_.size(); ++input) {
    auto& answer = answers.emplace_back(preprocessor_.answer(inputs_[input], predictions_[input]));
    if (input < references_.size() && references_[input])
      answer.reference_rank = task_->rank_of(*references_[input], network_.output(input));
  }
  return answers;
}

}  // namespace wisdom::engines
