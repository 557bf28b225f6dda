#include "prompts.hpp"

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::server {
namespace {

/// One token in any vocabulary, for where a character is several.
constexpr std::string_view kFiller = " a";
constexpr int kMostFillers = 8;

std::string_view cut_at(std::string_view text, std::size_t bytes) {
  while (bytes > 0 && bytes < text.size() && is_continuation(text[bytes])) --bytes;
  return trim(text.substr(0, bytes));
}

}  // namespace

Prompts::Prompts(Server& server, const Api& api, const Settings& settings, std::unique_ptr<text::Tokenizer> tokenizer)
    : server_(server), api_(api), tokenizer_(std::move(tokenizer)), chat_(api.name() == settings::kChatApi) {
  if (!settings.length || tokenizer_) return;
  for (const auto form : {Form::llama_cpp, Form::vllm, Form::inputs}) {
    form_ = form;
    if (api.make() == Make::vllm && form != Form::vllm) continue;
    for (const bool with_template : {true, false}) {
      counts_template_ = with_template;
      if ((!with_template || (chat_ && form != Form::inputs)) && ask_count("a")) return;
    }
  }
  throw Error(Fault::unsupported, fmt::format("cannot make inputs of {} tokens", *settings.length),
              "the server has no /tokenize", "Name the model's tokenizer with --tokenizer.");
}

std::optional<std::size_t> Prompts::ask_count(const std::string& text) {
  const auto post = [&](const char* path, Json body) {
    if (api_.model() && form_ != Form::inputs) body["model"] = *api_.model();
    return server_.look_up({server_.root() + path, dump_json(body)}).value_or(Json());
  };
  const auto chat = Json::object({{"messages", Api::messages_of({.text = text})}});
  Json body{{form_ == Form::vllm ? "prompt" : "inputs", text}};
  if (form_ == Form::vllm && counts_template_) body = chat;
  if (form_ == Form::llama_cpp) {
    const auto prompt = counts_template_ ? post("/apply-template", chat) : Json{{"prompt", text}};
    if (!prompt.contains("prompt")) return std::nullopt;
    body = {{"content", prompt["prompt"]}, {"add_special", true}};
  }
  const auto reply = post("/tokenize", std::move(body));
  // text-embeddings-inference gives a list for each input.
  const bool nested = reply.is_array() && reply.size() == 1 && reply[0].is_array();
  const auto tokens = reply.is_object() ? reply.value("tokens", Json()) : nested ? reply[0] : reply;
  return tokens.is_array() && !tokens.empty() ? std::optional(tokens.size()) : std::nullopt;
}

std::size_t Prompts::count(const std::string& text) {
  return tokenizer_ ? tokenizer_->encode(text, SIZE_MAX).ids.size() : ask_count(text).value_or(0);
}

std::string Prompts::of_length(const std::string& prefix, const std::string& text, std::size_t length) {
  const auto refusal = [&](std::string_view cause, std::string_view advice) {
    return Error(Fault::unsupported, fmt::format("cannot make an input of {} tokens", length), cause, advice);
  };
  if (const auto least = count(prefix + "a"); length < least) {
    throw refusal(fmt::format("with what goes around it, even one word takes {}", least), "Raise --length.");
  }
  std::string repeated(trim(text));
  for (std::size_t before = 0, tokens = 0; (tokens = count(prefix + repeated)) <= length;) {
    if (std::exchange(before, tokens) >= tokens)
      throw refusal(fmt::format("\"{}\" has no tokens to repeat", clip(printable(text), 40)), "Use another text.");
    repeated += fmt::format(" {}", repeated);
  }
  // The longest start that isn't too long. Only counts are needed, which every tokenizer gives.
  std::size_t low = 0;
  for (auto high = repeated.size(); high - low > 1;) {
    const auto middle = (low + high) / 2;
    (count(prefix + std::string(cut_at(repeated, middle))) <= length ? low : high) = middle;
  }
  std::string made(cut_at(repeated, low));
  for (int fillers = 0; fillers < kMostFillers && count(prefix + made) < length; ++fillers)
    made += made.empty() ? trim(kFiller) : kFiller;
  return made;
}

protocol::Input Prompts::final_form(protocol::Input input) {
  const auto prefix = input.prefix.value_or("");
  if (input.tokens) {
    // Every prefix has as many tokens.
    auto& made = made_[{input.text, input.prefix.has_value()}];
    if (made.empty()) made = of_length(prefix, input.text, static_cast<std::size_t>(*input.tokens));
    input.text = made;
  }
  input.text.insert(0, prefix);
  if (!input.messages.empty()) input.messages.front().content.insert(0, prefix);
  return input;
}

}  // namespace wisdom::server
