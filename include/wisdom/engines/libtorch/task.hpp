#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wisdom/engines/common/framing.hpp"
#include "wisdom/engines/libtorch/encoder.hpp"
#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/text/tokenizer.hpp"

namespace wisdom::libtorch {

using engines::Framed;

/// What is read before the checkpoint. It outlives the task.
struct Blueprint : engines::TextSetup {
  EncoderSpec spec;
};

/// What turns an encoder into a model with answers.
class Task {
 public:
  virtual ~Task() = default;

  /// The task's share of the `prepare` stage. It adds what users should know to `info`.
  virtual void prepare(Weights& /*weights*/, protocol::ModelInfo& /*info*/) {}

  /// Cut to at most `max_length` ids, which must leave room for those of an empty text.
  [[nodiscard]] virtual Framed frame(std::string_view text, std::size_t max_length) const = 0;
  /// The tokens whose hidden states the head reads.
  [[nodiscard]] virtual Stretch wanted(const Framed& input) const { return {0, std::ssize(input.encoding.ids)}; }
  /// From those, [rows, width], to a matrix with a row for each of them, or for each input.
  [[nodiscard]] virtual at::Tensor head(const at::Tensor& hidden, const TokenBatch& batch) const = 0;
  /// From one input's rows of that, in fp32 on the CPU, to an answer.
  [[nodiscard]] virtual protocol::Output decode(const at::Tensor& entry) const = 0;
  /// From 1, where the task ranks candidates and this is one.
  [[nodiscard]] virtual std::optional<int> rank_of(const std::string& /*candidate*/,
                                                   const at::Tensor& /*entry*/) const {
    return std::nullopt;
  }
};

[[nodiscard]] inline std::span<const float> values_of(const at::Tensor& entry) {
  return {entry.const_data_ptr<float>(), static_cast<std::size_t>(entry.numel())};
}

/// The best of `scores`, with their labels.
[[nodiscard]] protocol::Output rank(const at::Tensor& scores, const std::function<std::string(std::int64_t)>& label);

[[nodiscard]] std::unique_ptr<Task> make_embedding(const Blueprint& blueprint, Weights& weights);
[[nodiscard]] std::unique_ptr<Task> make_classification(const Blueprint& blueprint, Weights& weights);
[[nodiscard]] std::unique_ptr<Task> make_token_classification(const Blueprint& blueprint, Weights& weights);
[[nodiscard]] std::unique_ptr<Task> make_fill_mask(const Blueprint& blueprint, Weights& weights);
[[nodiscard]] std::unique_ptr<Task> make_reverse_dictionary(const Blueprint& blueprint, Weights& weights);

/// The one that the blueprint names.
[[nodiscard]] std::unique_ptr<Task> make_task(const Blueprint& blueprint, Weights& weights);

}  // namespace wisdom::libtorch
