#pragma once

#include <map>

#include "api.hpp"
#include "wisdom/text/tokenizer.hpp"

namespace wisdom::server {

/// Makes the texts that are sent: with their prefixes, and of their `--length`.
class Prompts {
 public:
  /// For `--length` without a tokenizer of our own, it asks whether the server has one. Throws `Fault::unsupported`.
  Prompts(Server& server, const Api& api, const Settings& settings, std::unique_ptr<text::Tokenizer> tokenizer);

  /// The first time for each text, it may ask the server, so it belongs outside the timers.
  [[nodiscard]] protocol::Input final_form(protocol::Input input);

  /// Whether a length takes in all that the server adds.
  [[nodiscard]] bool counts_whole_prompt() const { return !chat_ || counts_template_; }

 private:
  /// How a server's `/tokenize` is asked.
  enum class Form { llama_cpp, vllm, inputs };

  [[nodiscard]] std::optional<std::size_t> ask_count(const std::string& text);
  [[nodiscard]] std::size_t count(const std::string& text);
  [[nodiscard]] std::string of_length(const std::string& prefix, const std::string& text, std::size_t length);

  Server& server_;
  const Api& api_;
  std::unique_ptr<text::Tokenizer> tokenizer_;
  bool chat_;
  bool counts_template_ = false;
  Form form_ = Form::llama_cpp;
  std::map<std::pair<std::string, bool>, std::string> made_;  ///< By the text, and whether it has a prefix.
};

}  // namespace wisdom::server
