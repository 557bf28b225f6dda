#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wisdom/engines/libtorch/encoder.hpp"
#include "wisdom/engines/libtorch/sentence_modules.hpp"
#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/text/tokenizer.hpp"

namespace wisdom::libtorch {

/// What is read before the checkpoint. It outlives the task.
struct Blueprint {
  protocol::LoadRequest request;
  ConfigFile config;
  EncoderSpec spec;
  std::string task;
  SentenceModules modules;
  std::unique_ptr<text::Tokenizer> tokenizer;

  /// The most ids that one input may have.
  [[nodiscard]] std::size_t max_length() const;
  /// Throws where the tokenizer lacks a special token that the task needs.
  [[nodiscard]] std::int32_t need(std::optional<std::int32_t> id, std::string_view name) const;
};

/// One text as the encoder receives it.
struct Framed {
  text::Encoding encoding;
  std::size_t first_segment = SIZE_MAX;  ///< How many ids are in segment 0.
  std::size_t focus = 0;                 ///< The position that the head reads, where it reads one.
  std::string_view note;
};

/// What turns an encoder into a model with answers.
class Task {
 public:
  virtual ~Task() = default;

  /// The task's share of the `prepare` stage. It adds what users should know to `info`.
  virtual void prepare(protocol::ModelInfo& /*info*/) {}

  /// Cut to at most `max_length` ids, which must leave room for those of an empty text.
  [[nodiscard]] virtual Framed frame(std::string_view text, std::size_t max_length) const = 0;
  /// From hidden states [tokens, width] to a tensor with one entry for each input.
  [[nodiscard]] virtual at::Tensor head(const at::Tensor& hidden, const TokenBatch& batch,
                                        std::span<const Framed> inputs) const = 0;
  /// From one of those entries to an answer.
  [[nodiscard]] virtual protocol::Output decode(const at::Tensor& entry) const = 0;
};

/// The best of `scores`, with their labels.
[[nodiscard]] protocol::Output rank(const at::Tensor& scores, const std::function<std::string(std::int64_t)>& label);

[[nodiscard]] std::unique_ptr<Task> make_embedding(const Blueprint& blueprint, Weights& weights);
[[nodiscard]] std::unique_ptr<Task> make_classification(const Blueprint& blueprint, Weights& weights);
[[nodiscard]] std::unique_ptr<Task> make_fill_mask(const Blueprint& blueprint, Weights& weights);
[[nodiscard]] std::unique_ptr<Task> make_reverse_dictionary(const Blueprint& blueprint, Weights& weights);

/// The one that the blueprint names.
[[nodiscard]] std::unique_ptr<Task> make_task(const Blueprint& blueprint, Weights& weights);

}  // namespace wisdom::libtorch
