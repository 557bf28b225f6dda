#pragma once

#include "wisdom/engines/common/framing.hpp"
#include "wisdom/engines/common/graph.hpp"

namespace wisdom::engines {

/// What is done around a graph that has a tokenizer.
class GraphTask {
 public:
  virtual ~GraphTask() = default;

  [[nodiscard]] virtual Framed frame(std::string_view text, std::size_t max_length) const = 0;
  /// The values that answer input number `member`, from the results of a batch that was padded to `padded`.
  [[nodiscard]] virtual std::vector<float> head(std::span<const Result> results, const protocol::Shape& padded,
                                                std::size_t member, const Framed& input) const = 0;
  [[nodiscard]] virtual protocol::Output decode(std::vector<float> values) const = 0;
};

/// These add what users should know to `info`.
[[nodiscard]] std::unique_ptr<GraphTask> make_graph_embedding(const TextSetup& setup, protocol::ModelInfo& info);
[[nodiscard]] std::unique_ptr<GraphTask> make_graph_classification(const TextSetup& setup, protocol::ModelInfo& info);
[[nodiscard]] std::unique_ptr<GraphTask> make_graph_token_classification(const TextSetup& setup,
                                                                         protocol::ModelInfo& info);
[[nodiscard]] std::unique_ptr<GraphTask> make_graph_fill_mask(const TextSetup& setup, protocol::ModelInfo& info);

/// The result with the first of these names that there is, else the first result.
[[nodiscard]] const Result& choose_result(std::span<const Result> results,
                                          std::initializer_list<std::string_view> names);

/// Throws unless the result has this shape, in which a size below zero stands for any.
void require_shape(const Result& result, const protocol::Shape& shape, const TextSetup& setup);

/// Of a result seen as rows of its last size.
[[nodiscard]] std::vector<float> read_rows(const Result& result, std::size_t first, std::size_t count);

}  // namespace wisdom::engines
