#include "graph_network.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "elements.hpp"
#include "host_layers.hpp"

namespace wisdom::engines {
namespace {

/// The result with the first of these names that there is, else the first result.
const Result& choose_result(std::span<const Result> results, std::initializer_list<std::string_view> names) {
  if (results.empty()) throw Error(Fault::unsupported, "the graph gives no tensor of numbers", "");
  for (const auto name : names) {
    if (const auto found = std::ranges::find(results, name, &Result::name); found != results.end()) return *found;
  }
  return results.front();
}

/// Of a result seen as rows of its last size.
void copy_rows(const Result& result, std::size_t first, std::size_t count, std::vector<float>& values) {
  const auto width = static_cast<std::size_t>(result.shape.back());
  values.clear();
  append_elements(result.dtype, result.data, first * width, count * width, values);
}

}  // namespace

GraphNetwork::GraphNetwork(const TextSetup& setup, Graph& graph)
    : setup_(setup),
      graph_(graph),
      first_position_(padding_before_positions(setup.config).value_or(-1) + 1),
      table_rows_(setup.config.size("vocab_size").value_or(INT64_MAX)) {
  static const std::map<std::string, Content> contents{{"input_ids", Content::ids},
                                                       {"attention_mask", Content::mask},
                                                       {"token_type_ids", Content::segments},
                                                       {"position_ids", Content::positions}};
  for (const auto& [name, dtype, shape, binding] : graph.inputs()) {
    if (!contents.contains(name)) {
      throw Error(Fault::unsupported, fmt::format("cannot feed text to {}", *setup.request.paths.weights),
                  fmt::format("no tokenizer makes its input \"{}\"", name),
                  "To feed it tensors, give --shape or --input.");
    }
    ports_.push_back({contents.at(name), dtype.value_or(protocol::Dtype::int64)});
    if (binding && shape && shape->size() == 2 && shape->back() > 0)
      fixed_length_ = static_cast<std::size_t>(shape->back());
  }
}

void GraphNetwork::add_pooling(std::span<const Pooling> poolings) {
  width_ = setup_.config.size("hidden_size").value_or(setup_.config.size("dim").value_or(-1));
  poolings_.assign(poolings.begin(), poolings.end());
}

void GraphNetwork::add_dense(const DenseModule& module) { after_pooling_.emplace_back(Dense(module)); }

void GraphNetwork::add_normalize() { after_pooling_.emplace_back(normalize); }

void GraphNetwork::add_classifier(const Dimension& labels) {
  width_ = labels.size;
  row_per_token_ = false;
}

void GraphNetwork::add_token_classifier(const Dimension& labels) { width_ = labels.size; }

Dimension GraphNetwork::add_masked_lm() {
  auto vocabulary = read_dimension(setup_.config, "vocab_size", static_cast<std::int64_t>(setup_.tokenizer->size()));
  width_ = vocabulary.size;
  return vocabulary;
}

bool GraphNetwork::lacks_second_segment() const {
  return takes(Content::segments) && setup_.config.get("type_vocab_size", 2) == 1;
}

bool GraphNetwork::takes(Content content) const { return std::ranges::count(ports_, content, &TokenPort::content) > 0; }

void GraphNetwork::set_batch(std::span<const TokenizedInput> inputs) {
  inputs_ = inputs;
  auto length = fixed_length_;
  for (const auto& input : inputs) length = std::max(length, input.encoding.ids.size());
  for (const auto& input : inputs) {
    if (const auto largest = std::ranges::max(input.encoding.ids); largest >= table_rows_) {
      throw Error(Fault::model_files, "an input has a token that the model's embedding table lacks",
                  fmt::format("the tokenizer gave the id {}, and the table has {} rows", largest, table_rows_),
                  "Leave that input out.");
    }
  }
  const auto is_padded = [&](const TokenizedInput& input) { return input.encoding.ids.size() < length; };
  if (!takes(Content::mask) && std::ranges::any_of(inputs, is_padded)) {
    throw Error(Fault::unsupported, fmt::format("cannot pad inputs for {}", *setup_.request.paths.weights),
                "it has no attention_mask, so padding would change its answers", "Use --batch 1, or --length.");
  }
  padded_length_ = length;
  tensors_.clear();
  for (const auto& port : ports_) {
    tensors_.push_back(
        generate(port.dtype, {std::ssize(inputs), static_cast<std::int64_t>(length)},
                 [&](std::size_t at) { return element(port.content, inputs[at / length], at % length); }));
  }
  graph_.bind(tensors_);
}

std::int64_t GraphNetwork::element(Content content, const TokenizedInput& input, std::size_t place) const {
  const auto& ids = input.encoding.ids;
  const bool real = place < ids.size();
  if (content == Content::ids) return real ? ids[place] : setup_.tokenizer->special().padding.value_or(0);
  if (content == Content::positions) return first_position_ + static_cast<std::int64_t>(place);
  return real && (content == Content::mask || place >= input.encoding.first_segment) ? 1 : 0;
}

void GraphNetwork::forward() {
  graph_.run();
  const auto results = graph_.results();
  outputs_.resize(inputs_.size());
  if (poolings_.empty()) {
    const auto& logits = choose_result(results, {"logits"});
    return row_per_token_ ? copy_rows_of_tokens(logits) : copy_rows_of_inputs(logits, width_);
  }
  const auto& result = choose_result(results, {"sentence_embedding", "last_hidden_state", "token_embeddings"});
  // Such a graph has the modules inside it.
  const bool is_head = result.name == "logits" || result.name == "pooler_output";
  if (result.name == "sentence_embedding" || (result.shape.size() == 2 && !is_head))
    return copy_rows_of_inputs(result, -1);
  copy_rows_of_tokens(result);
  for (std::size_t input = 0; auto& values : outputs_) {
    values = pool({values, output_width_}, inputs_[input++].read, poolings_);
    for (const auto& layer : after_pooling_) values = layer(std::move(values));
  }
  output_width_ = outputs_.front().size();
}

void GraphNetwork::copy_rows_of_inputs(const Result& result, std::int64_t width) {
  require_shape(result, {std::ssize(inputs_), width});
  output_width_ = static_cast<std::size_t>(result.shape.back());
  for (std::size_t input = 0; input < inputs_.size(); ++input) copy_rows(result, input, 1, outputs_[input]);
}

void GraphNetwork::copy_rows_of_tokens(const Result& result) {
  require_shape(result, {std::ssize(inputs_), static_cast<std::int64_t>(padded_length_), width_});
  output_width_ = static_cast<std::size_t>(result.shape.back());
  for (std::size_t input = 0; input < inputs_.size(); ++input) {
    const auto [first, count] = inputs_[input].read;
    copy_rows(result, input * padded_length_ + first, count, outputs_[input]);
  }
}

void GraphNetwork::require_shape(const Result& result, const protocol::Shape& shape) const {
  const auto fits = [](auto size, auto wanted) { return size > 0 && (wanted < 0 || size == wanted); };
  if (std::ranges::equal(result.shape, shape, fits)) return;
  throw Error(Fault::model_files, fmt::format("cannot use the graph {}", *setup_.request.paths.weights),
              fmt::format("its output {} has the shape {}, but {} needs {}", result.name,
                          protocol::shape_text(result.shape), setup_.task, protocol::shape_text(shape)),
              "Check that the graph, the config and the --task belong together.");
}

}  // namespace wisdom::engines
