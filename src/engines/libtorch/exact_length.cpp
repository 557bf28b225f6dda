#include "exact_length.hpp"

#include <utility>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::libtorch {

Framed ExactLength::frame(const std::string& text, int tokens) {
  auto& known = repeated_[tokens];
  auto found = known.find(text);
  if (found == known.end()) found = known.emplace(text, repeat(text, tokens)).first;
  auto framed = task_.frame(found->second, static_cast<std::size_t>(tokens));
  framed.encoding.cut_tokens = 0;  // This cut was asked for, so it draws no warning.
  return framed;
}

std::string ExactLength::repeat(const std::string& text, int tokens) const {
  const auto refusal = [&](std::string_view cause, std::string_view advice) {
    return Error(Fault::unsupported, fmt::format("cannot make an input of {} tokens", tokens), cause, advice);
  };
  const auto most = blueprint_.max_length();
  const auto least = task_.frame("", most).encoding.ids.size();
  if (std::cmp_less(tokens, least) || std::cmp_greater(tokens, most)) {
    throw refusal(fmt::format("this model takes {} to {}, special ones included", least, most), "");
  }
  const auto length = static_cast<std::size_t>(tokens);
  const auto pieces = blueprint_.tokenizer->pieces(text).size();
  std::string repeated = text;
  for (std::size_t copies = 1; pieces > 0 && copies <= length; ++copies) {
    const bool near = least + (copies + 1) * pieces >= length;
    if (near && task_.frame(repeated, length).encoding.ids.size() == length) return repeated;
    repeated.append(" ").append(text);
  }
  throw refusal(fmt::format("\"{}\" has no tokens to repeat", clip(printable(text), 40)), "Use another text.");
}

}  // namespace wisdom::libtorch
