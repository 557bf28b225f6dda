#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "wisdom/engines/tasks/sentence_modules.hpp"
#include "wisdom/engines/tasks/tokenized_input.hpp"

namespace wisdom::engines {

/// A dense matrix in the host's memory.
struct Rows {
  std::span<const float> values;
  std::size_t width = 0;

  [[nodiscard]] std::size_t count() const { return values.size() / width; }
  [[nodiscard]] std::span<const float> operator[](std::size_t row) const { return values.subspan(row * width, width); }
};

/// What a checkpoint says of its training as a reverse dictionary.
struct Training {
  std::optional<std::int64_t> slots;
  std::optional<std::vector<std::int64_t>> table;  ///< [candidates, slots]
  bool is_wisdomify = false;
};

/// An encoder and its head, whether built from weights or held in a graph.
///
/// A task's constructor asks for the head, layer by layer. A network of weights then takes those layers from its
/// checkpoint, and runs them on its device. A graph has them inside, and checks that its output has their shape.
class Network {
 public:
  virtual ~Network() = default;

  /// One row for each input: the poolings of the tokens that are read, side by side.
  virtual void add_pooling(std::span<const Pooling> poolings) = 0;
  /// These two come after pooling.
  virtual void add_dense(const DenseModule& module) = 0;
  virtual void add_normalize() = 0;
  /// One row of logits for each input, of which one token is read.
  virtual void add_classifier(const Dimension& labels) = 0;
  /// A row of logits for each token that is read.
  virtual void add_token_classifier(const Dimension& labels) = 0;
  /// A row of logits for each token that is read. Returns their number.
  virtual Dimension add_masked_lm() = 0;

  /// In `prepare`, asks a masked language model for the logits of these ids alone, in their order. False where it
  /// will give all.
  [[nodiscard]] virtual bool keep_logits(std::span<const std::int64_t> /*ids*/) { return false; }
  /// For a task's constructor.
  [[nodiscard]] virtual Training read_training() { return {}; }
  /// Whether it takes segment ids, and has an embedding for the first alone.
  [[nodiscard]] virtual bool lacks_second_segment() const = 0;

  /// Part of `tokenize`. Each input has a token, and lasts until the next call.
  virtual void set_batch(std::span<const TokenizedInput> inputs) = 0;
  /// A device's work is done when it returns.
  virtual void forward() = 0;
  /// It lasts until the next `forward`.
  [[nodiscard]] virtual Rows output(std::size_t input) const = 0;

  /// Calls `work` with ranges that together cover 0 to `count`, on the network's own threads if it can lend them.
  /// A second pool would spin against those. `work` must not throw.
  virtual void parallel_for(std::size_t count,
                            const std::function<void(std::size_t first, std::size_t end)>& work) const {
    work(0, count);
  }
};

}  // namespace wisdom::engines
