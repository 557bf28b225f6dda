#include "wisdom/engines/tasks/preprocessor.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/engines/tasks/task_choice.hpp"

namespace wisdom::engines {

void require_tokens(const TokenizedInput& tokenized, const protocol::Input& input) {
  if (!tokenized.encoding.ids.empty()) return;
  throw Error(Fault::model_files, fmt::format("\"{}\" has no tokens", clip(printable(input.text), 40)),
              "Use another text.");
}

Preprocessor::Preprocessor(const text::Tokenizer& tokenizer, std::string task, std::size_t max_length, Encode encode)
    : tokenizer_(tokenizer),
      task_(std::move(task)),
      takes_pairs_(takes_pairs(task_)),
      max_length_(max_length),
      encode_(std::move(encode)) {}

TokenizedInput Preprocessor::encode(std::string_view text, std::size_t max_length) const {
  return encode_ ? encode_(text, max_length) : TokenizedInput{tokenizer_.encode(text, max_length)};
}

TokenizedInput Preprocessor::operator()(const protocol::Input& input) {
  if (input.pair) {
    if (takes_pairs_) return {tokenizer_.encode_pair(input.text, *input.pair, max_length_)};
    throw Error(Fault::unsupported, fmt::format("--task {} takes no pairs", task_),
                "Give single texts, or use a cross-encoder.");
  }
  if (!input.tokens) return encode(input.text, max_length_);
  auto& known = repeated_[*input.tokens];
  auto found = known.find(input.text);
  if (found == known.end()) found = known.emplace(input.text, repeat(input.text, *input.tokens)).first;
  auto tokenized = encode(found->second, static_cast<std::size_t>(*input.tokens));
  tokenized.encoding.cut_tokens = 0;  // This cut was asked for, so it draws no warning.
  return tokenized;
}

protocol::Answer Preprocessor::answer(const TokenizedInput& input, protocol::Output output) const {
  const auto& special = tokenizer_.special();
  const auto from_text = [&](std::int32_t id) {
    return id != special.start && id != special.separator && id != special.mask;
  };
  const auto& ids = input.encoding.ids;
  protocol::Answer answer{.token_ids = ids,
                          .output = std::move(output),
                          .cut_tokens = static_cast<int>(input.encoding.cut_tokens),
                          .text_tokens = static_cast<int>(std::ranges::count_if(ids, from_text)),
                          .unknown_tokens = static_cast<int>(std::ranges::count(ids, special.unknown))};
  if (!input.note.empty()) answer.note = input.note;
  return answer;
}

std::string Preprocessor::repeat(const std::string& text, int tokens) const {
  const auto refusal = [&](std::string_view cause, std::string_view advice) {
    return Error(Fault::unsupported, fmt::format("cannot make an input of {} tokens", tokens), cause, advice);
  };
  const auto most = max_length_;
  const auto least = encode("", most).encoding.ids.size();
  if (std::cmp_less(tokens, least) || std::cmp_greater(tokens, most)) {
    throw refusal(fmt::format("this model takes {} to {}, special ones included", least, most), "");
  }
  const auto length = static_cast<std::size_t>(tokens);
  const auto pieces = tokenizer_.pieces(text).size();
  std::string repeated = text;
  for (std::size_t copies = 1; pieces > 0 && copies <= length; ++copies) {
    const bool near = least + (copies + 1) * pieces >= length;
    if (near && encode(repeated, length).encoding.ids.size() == length) return repeated;
    repeated.append(" ").append(text);
  }
  throw refusal(fmt::format("\"{}\" has no tokens to repeat", clip(printable(text), 40)), "Use another text.");
}

}  // namespace wisdom::engines
