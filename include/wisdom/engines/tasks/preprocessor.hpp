#pragma once

#include <functional>
#include <map>
#include <string>

#include "wisdom/engines/tasks/tokenized_input.hpp"
#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/messages.hpp"

namespace wisdom::engines {

/// Throws for an input that gives the model nothing to read.
void require_tokens(const TokenizedInput& tokenized, const protocol::Input& input);

/// Tokenizes inputs, and repeats or cuts those that ask for a number of tokens.
class Preprocessor {
 public:
  /// Cuts to at most `max_length` ids, which must leave room for those of an empty text.
  using Encode = std::function<TokenizedInput(std::string_view text, std::size_t max_length)>;

  /// Without `encode`, a text is encoded as the tokenizer does it.
  Preprocessor(const text::Tokenizer& tokenizer, std::string task, std::size_t max_length, Encode encode = {});

  /// Throws `Fault::unsupported` for a length that the model or the text cannot have, and for a pair that the task
  /// cannot take.
  [[nodiscard]] TokenizedInput operator()(const protocol::Input& input);

  [[nodiscard]] protocol::Answer answer(const TokenizedInput& input, protocol::Output output) const;

 private:
  [[nodiscard]] TokenizedInput encode(std::string_view text, std::size_t max_length) const;
  [[nodiscard]] std::string repeat(const std::string& text, int tokens) const;

  const text::Tokenizer& tokenizer_;
  std::string task_;
  bool takes_pairs_;
  std::size_t max_length_;
  Encode encode_;
  /// By length and text, so that only an input's first call pays for finding the number of copies.
  std::map<int, std::map<std::string, std::string>> repeated_;
};

}  // namespace wisdom::engines
