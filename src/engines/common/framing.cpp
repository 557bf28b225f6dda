#include "wisdom/engines/common/framing.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::engines {

Framed frame_for_embedding(const TextSetup& setup, std::string_view text, std::size_t max_length) {
  return {setup.tokenizer->encode(setup.modules.prompt + std::string(text), max_length)};
}

std::size_t prepare_pooling(const TextSetup& setup, protocol::ModelInfo& info) {
  const auto& modules = setup.modules;
  if (!modules.declared) info.notes.emplace_back("The model's files set no pooling, so its tokens are averaged.");
  if (modules.prompt.empty()) return 0;
  info.notes.push_back(fmt::format("The model's prompt \"{}\" goes before each input.", modules.prompt));
  // Its count includes the start token, but not the separator.
  return modules.pool_prompt ? 0 : frame_for_embedding(setup, "", setup.max_length()).encoding.ids.size() - 1;
}

Framed frame_with_mask(const text::Tokenizer& tokenizer, std::int32_t mask, std::string_view text,
                       std::size_t max_length) {
  Framed framed{tokenizer.encode(text, max_length)};
  auto& ids = framed.encoding.ids;
  const auto masks = std::ranges::count(ids, mask);
  if (masks > 1) framed.note = "The answer is for the first of several masks";
  if (masks == 0) {
    if (ids.size() == max_length) framed.encoding = tokenizer.encode(text, max_length - 1);
    const bool closed = !ids.empty() && ids.back() == tokenizer.special().separator;
    ids.insert(closed ? ids.end() - 1 : ids.end(), mask);
    framed.note = framed.encoding.cut_tokens > 0 ? "A mask was appended to input that had none before its cut"
                                                 : "A mask was appended to input that had none";
  }
  framed.focus = static_cast<std::size_t>(std::ranges::find(ids, mask) - ids.begin());
  return framed;
}

void require_tokens(const Framed& framed, const protocol::Input& input) {
  if (!framed.encoding.ids.empty()) return;
  throw Error(Fault::model_files, fmt::format("\"{}\" has no tokens", clip(printable(input.text), 40)),
              "Use another text.");
}

Framed Framer::operator()(const protocol::Input& input) {
  if (input.pair) {
    if (task_.ends_with("classification") || task_ == "tokenize")
      return {tokenizer_.encode_pair(input.text, *input.pair, max_length_)};
    throw Error(Fault::unsupported, fmt::format("--task {} takes no pairs", task_),
                "Give single texts, or use a cross-encoder.");
  }
  if (!input.tokens) return frame_(input.text, max_length_);
  auto& known = repeated_[*input.tokens];
  auto found = known.find(input.text);
  if (found == known.end()) found = known.emplace(input.text, repeat(input.text, *input.tokens)).first;
  auto framed = frame_(found->second, static_cast<std::size_t>(*input.tokens));
  framed.encoding.cut_tokens = 0;  // This cut was asked for, so it draws no warning.
  return framed;
}

protocol::Answer Framer::answer(const Framed& input, protocol::Output output) const {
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

std::string Framer::repeat(const std::string& text, int tokens) const {
  const auto refusal = [&](std::string_view cause, std::string_view advice) {
    return Error(Fault::unsupported, fmt::format("cannot make an input of {} tokens", tokens), cause, advice);
  };
  const auto most = max_length_;
  const auto least = frame_("", most).encoding.ids.size();
  if (std::cmp_less(tokens, least) || std::cmp_greater(tokens, most)) {
    throw refusal(fmt::format("this model takes {} to {}, special ones included", least, most), "");
  }
  const auto length = static_cast<std::size_t>(tokens);
  const auto pieces = tokenizer_.pieces(text).size();
  std::string repeated = text;
  for (std::size_t copies = 1; pieces > 0 && copies <= length; ++copies) {
    const bool near = least + (copies + 1) * pieces >= length;
    if (near && frame_(repeated, length).encoding.ids.size() == length) return repeated;
    repeated.append(" ").append(text);
  }
  throw refusal(fmt::format("\"{}\" has no tokens to repeat", clip(printable(text), 40)), "Use another text.");
}

}  // namespace wisdom::engines
