#include <algorithm>

#include <fmt/format.h>

#include "elements.hpp"
#include "graph_models.hpp"
#include "graph_task.hpp"

namespace wisdom::engines {
namespace {

using protocol::Stage;

enum class Content { ids, mask, segments, positions };

struct TokenPort {
  Content content = Content::ids;
  protocol::Dtype dtype = protocol::Dtype::int64;
};

using MakeTask = std::unique_ptr<GraphTask> (*)(const TextSetup&, protocol::ModelInfo&);

MakeTask maker_of_task(const TextSetup& setup) {
  static const std::map<std::string, MakeTask> tasks{
      {"embedding", make_graph_embedding},
      {"classification", make_graph_classification},
      {"token-classification", make_graph_token_classification},
      {"fill-mask", make_graph_fill_mask},
  };
  if (tasks.contains(setup.task)) return tasks.at(setup.task);
  throw unsupported(*setup.request.paths.weights, fmt::format("{} is not implemented for a graph", setup.task));
}

/// A graph between our tokenizer and a task. Batches are padded on the right.
class TextModel final : public worker::Model {
 public:
  TextModel(const protocol::LoadRequest& request, const worker::TimeStage& time_stage, const OpenGraph& open) {
    MakeTask make_task = nullptr;
    time_stage(Stage::config, [&] {
      setup_.emplace(request, ConfigFile::if_present(fs::path(*request.paths.config_folder) / "config.json"));
      make_task = maker_of_task(*setup_);
      first_position_ = padding_before_positions(setup_->config).value_or(-1) + 1;
      info_.task = setup_->task;
    });
    time_stage(Stage::tokenizer, [&] { setup_->read_tokenizer(); });
    graph_ = open();
    read_ports();
    time_stage(Stage::prepare, [&] {
      task_ = make_task(*setup_, info_);
      framer_.emplace(*setup_->tokenizer, setup_->task, setup_->max_length(),
                      [this](std::string_view text, std::size_t most) { return task_->frame(text, most); });
    });
  }

  protocol::ModelInfo info() const override {
    auto info = info_;
    graph_->describe(info);
    return info;
  }

  void tokenize(const protocol::Batch& batch) override {
    inputs_.clear();
    auto length = fixed_length_;
    for (const auto& input : batch)
      length = std::max(length, inputs_.emplace_back((*framer_)(input)).encoding.ids.size());
    check_lengths(batch, length);
    padded_ = {std::ssize(batch), static_cast<std::int64_t>(length)};
    tensors_.clear();
    for (const auto& port : ports_) {
      tensors_.push_back(generate(port.dtype, padded_, [&](std::size_t at) {
        return element(port.content, inputs_[at / length], at % length);
      }));
    }
    graph_->bind(tensors_);
  }

  void forward() override {
    graph_->run();
    const auto results = graph_->results();
    values_.clear();
    for (const auto& input : inputs_) values_.push_back(task_->head(results, padded_, values_.size(), input));
  }

  void decode() override {
    outputs_.clear();
    for (const auto& values : values_) outputs_.push_back(task_->decode(values));
  }

  std::vector<protocol::Answer> answers() const override {
    std::vector<protocol::Answer> answers;
    answers.reserve(inputs_.size());
    for (const auto& input : inputs_) answers.push_back(framer_->answer(input, outputs_[answers.size()]));
    return answers;
  }

 private:
  void read_ports() {
    static const std::map<std::string, Content> contents{{"input_ids", Content::ids},
                                                         {"attention_mask", Content::mask},
                                                         {"token_type_ids", Content::segments},
                                                         {"position_ids", Content::positions}};
    for (const auto& [name, dtype, shape, binding] : graph_->inputs()) {
      if (!contents.contains(name)) {
        throw Error(Fault::unsupported, fmt::format("cannot feed text to {}", *setup_->request.paths.weights),
                    fmt::format("no tokenizer makes its input \"{}\"", name),
                    "To feed it tensors, give --shape or --input.");
      }
      ports_.push_back({contents.at(name), dtype.value_or(protocol::Dtype::int64)});
      if (binding && shape && shape->size() == 2 && shape->back() > 0)
        fixed_length_ = static_cast<std::size_t>(shape->back());
    }
    if (fixed_length_ == 0) return;
    setup_->positions = std::min(setup_->positions, fixed_length_);
    info_.notes.push_back(
        fmt::format("The graph takes exactly {} tokens, so each input is padded to that.", fixed_length_));
  }

  void check_lengths(const protocol::Batch& batch, std::size_t length) const {
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
      const auto own = inputs_[at].encoding.ids.size();
      require_tokens(inputs_[at], batch[at]);
      if (own == length || std::ranges::count(ports_, Content::mask, &TokenPort::content) > 0) continue;
      throw Error(Fault::unsupported, fmt::format("cannot pad inputs for {}", *setup_->request.paths.weights),
                  "it has no attention_mask, so padding would change its answers", "Use --batch 1, or --length.");
    }
  }

  std::int64_t element(Content content, const Framed& input, std::size_t place) const {
    const auto& ids = input.encoding.ids;
    const bool real = place < ids.size();
    if (content == Content::ids) return real ? ids[place] : setup_->tokenizer->special().padding.value_or(0);
    if (content == Content::positions) return first_position_ + static_cast<std::int64_t>(place);
    return real && (content == Content::mask || place >= input.encoding.first_segment) ? 1 : 0;
  }

  std::optional<TextSetup> setup_;
  std::unique_ptr<Graph> graph_;
  std::vector<TokenPort> ports_;
  std::size_t fixed_length_ = 0;
  std::int64_t first_position_ = 0;
  std::unique_ptr<GraphTask> task_;
  std::optional<Framer> framer_;
  protocol::ModelInfo info_;

  std::vector<Framed> inputs_;
  protocol::Shape padded_;
  std::vector<protocol::Tensor> tensors_;
  std::vector<std::vector<float>> values_;
  std::vector<protocol::Output> outputs_;
};

}  // namespace

std::unique_ptr<worker::Model> make_text_model(const protocol::LoadRequest& request,
                                               const worker::TimeStage& time_stage, const OpenGraph& open) {
  return std::make_unique<TextModel>(request, time_stage, open);
}

}  // namespace wisdom::engines
