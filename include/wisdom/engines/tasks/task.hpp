#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wisdom/engines/tasks/network.hpp"
#include "wisdom/engines/tasks/text_setup.hpp"
#include "wisdom/protocol/answer.hpp"

namespace wisdom::engines {

/// What turns a network into a model with answers. A task's constructor adds its head to the `Network`.
class Task {
 public:
  /// `text_setup` outlives the task.
  explicit Task(const TextSetup& text_setup) : setup(text_setup), tokenizer(*text_setup.tokenizer) {}
  virtual ~Task() = default;

  /// The task's part of the `prepare` stage. It adds what users should know to `info`.
  virtual void prepare(protocol::ModelInfo& /*info*/) {}

  /// Cut to at most `max_length` ids, which must leave room for those of an empty text.
  [[nodiscard]] virtual TokenizedInput encode(std::string_view text, std::size_t max_length) const {
    return {tokenizer.encode(text, max_length)};
  }
  /// The tokens whose hidden states the head reads. There is at least one id.
  [[nodiscard]] virtual TokenRange tokens_to_read(const text::Ids& ids) const { return {0, ids.size()}; }
  /// From the network's output for one input.
  [[nodiscard]] virtual protocol::Prediction decode(Rows output) = 0;
  /// From 1, where the task ranks candidates and this is one. Not timed.
  [[nodiscard]] virtual std::optional<int> rank_of(const std::string& /*candidate*/, Rows /*output*/) {
    return std::nullopt;
  }

 protected:
  const TextSetup& setup;
  const text::Tokenizer& tokenizer;
};

}  // namespace wisdom::engines
