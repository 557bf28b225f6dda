#pragma once

#include <functional>
#include <map>
#include <string>

#include "wisdom/engines/common/text_setup.hpp"
#include "wisdom/protocol/answer.hpp"

namespace wisdom::engines {

/// One text as the encoder receives it.
struct Framed {
  text::Encoding encoding;
  std::size_t focus = 0;  ///< The position that the head reads, where it reads one.
  std::string_view note;
};

/// With the model's prompt before the text.
[[nodiscard]] Framed frame_for_embedding(const TextSetup& setup, std::string_view text, std::size_t max_length);
/// Says what users should know of the pooling, and returns how many tokens at the start it leaves out.
std::size_t prepare_pooling(const TextSetup& setup, protocol::ModelInfo& info);

/// The focus is the first mask, which is appended if the text has none.
[[nodiscard]] Framed frame_with_mask(const text::Tokenizer& tokenizer, std::int32_t mask, std::string_view text,
                                     std::size_t max_length);

/// Throws for an input that gives the model nothing to read.
void require_tokens(const Framed& framed, const protocol::Input& input);

/// Frames inputs, and repeats or cuts those that ask for a number of tokens.
class Framer {
 public:
  /// Cuts to at most `max_length` ids, which must leave room for those of an empty text.
  using Frame = std::function<Framed(std::string_view text, std::size_t max_length)>;

  Framer(const text::Tokenizer& tokenizer, std::string task, std::size_t max_length, Frame frame)
      : tokenizer_(tokenizer), task_(std::move(task)), max_length_(max_length), frame_(std::move(frame)) {}

  /// Throws `Fault::unsupported` for a length that the model or the text cannot have, and for a pair that the task
  /// cannot take.
  [[nodiscard]] Framed operator()(const protocol::Input& input);

  [[nodiscard]] protocol::Answer answer(const Framed& input, protocol::Output output) const;

 private:
  [[nodiscard]] std::string repeat(const std::string& text, int tokens) const;

  const text::Tokenizer& tokenizer_;
  std::string task_;
  std::size_t max_length_;
  Frame frame_;
  /// By length and text, so that only an input's first call pays for finding the number of copies.
  std::map<int, std::map<std::string, std::string>> repeated_;
};

}  // namespace wisdom::engines
