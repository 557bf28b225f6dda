#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "wisdom/engines/tasks/graph.hpp"
#include "wisdom/engines/tasks/network.hpp"
#include "wisdom/engines/tasks/text_setup.hpp"

namespace wisdom::engines {

/// A graph that takes token ids. Batches are padded on the right.
class GraphNetwork final : public Network {
 public:
  /// Refuses a graph with an input that no tokenizer makes. Both arguments outlive the network.
  GraphNetwork(const TextSetup& setup, Graph& graph);

  /// The number of tokens, where the graph takes no other. Else zero.
  [[nodiscard]] std::size_t fixed_length() const { return fixed_length_; }

  void add_pooling(std::span<const Pooling> poolings) override;
  void add_dense(const DenseModule& module) override;
  void add_normalize() override;
  void add_classifier(const Dimension& labels) override;
  void add_token_classifier(const Dimension& labels) override;
  Dimension add_masked_lm() override;
  [[nodiscard]] bool lacks_second_segment() const override;

  void set_batch(std::span<const TokenizedInput> inputs) override;
  void forward() override;
  [[nodiscard]] Rows output(std::size_t input) const override { return {outputs_[input], output_width_}; }

 private:
  enum class Content { ids, mask, segments, positions };

  struct TokenPort {
    Content content = Content::ids;
    protocol::Dtype dtype = protocol::Dtype::int64;
  };

  [[nodiscard]] bool takes(Content content) const;
  [[nodiscard]] std::int64_t element(Content content, const TokenizedInput& input, std::size_t place) const;
  /// `width` may be below zero, for any.
  void copy_rows_of_inputs(const Result& result, std::int64_t width);
  void copy_rows_of_tokens(const Result& result);
  /// A size below zero stands for any.
  void require_shape(const Result& result, const protocol::Shape& shape) const;

  const TextSetup& setup_;
  Graph& graph_;
  std::vector<TokenPort> ports_;
  std::size_t fixed_length_ = 0;
  std::int64_t first_position_;
  std::int64_t table_rows_;

  std::int64_t width_ = -1;  ///< Of the graph's rows, where the config says.
  bool row_per_token_ = true;
  std::vector<Pooling> poolings_;
  std::vector<std::function<std::vector<float>(std::vector<float>)>> after_pooling_;

  std::span<const TokenizedInput> inputs_;
  std::size_t padded_length_ = 0;
  std::vector<protocol::Tensor> tensors_;
  std::vector<std::vector<float>> outputs_;
  std::size_t output_width_ = 0;
};

}  // namespace wisdom::engines
