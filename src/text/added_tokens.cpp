#include "added_tokens.hpp"

#include <algorithm>

#include "unicode.hpp"

namespace wisdom::text {
namespace {

bool stands_alone(std::string_view text, std::size_t start, std::size_t end) {
  if (start > 0 && (traits_of(previous(text, start)) & kWord) != 0) return false;
  return end == text.size() || (traits_of(next(text, end)) & kWord) == 0;
}

}  // namespace

AddedTokenFinder::AddedTokenFinder(std::vector<AddedToken> tokens) : tokens_(std::move(tokens)) {
  std::ranges::stable_sort(tokens_, {}, &AddedToken::content);
  const auto repeats = std::ranges::unique(tokens_, {}, &AddedToken::content);
  tokens_.erase(repeats.begin(), repeats.end());
  for (const auto& token : tokens_) first_bytes_.set(static_cast<unsigned char>(token.content.front()));
}

void AddedTokenFinder::split(std::string_view text, Ids& ids,
                             const std::function<void(std::string_view)>& between) const {
  std::size_t done = 0;
  std::size_t spaces_end = 0;  // Remembered, or tokens made of spaces would scan one run of them again and again.
  for (std::size_t at = 0; at < text.size();) {
    const auto start = at;
    const auto* token = first_bytes_[static_cast<unsigned char>(text[at])] ? longest_prefix(text.substr(at)) : nullptr;
    at += token != nullptr ? token->content.size() : 1;
    if (token == nullptr || (token->single_word && !stands_alone(text, start, at))) continue;

    auto before = text.substr(done, start - std::min(done, start));
    if (token->strip_left) before = trim_end(before);
    if (!before.empty()) between(before);
    if (token->strip_right) spaces_end = skip_spaces(text, std::max(at, spaces_end));
    const auto end = token->strip_right ? spaces_end : at;
    // Stripping on the left also gives up what the last token swallowed, which may be all of this one.
    if (!token->strip_left || done < end) ids.push_back(token->id);
    done = end;
  }
  if (done < text.size()) between(text.substr(done));
}

const AddedToken* AddedTokenFinder::longest_prefix(std::string_view text) const {
  const AddedToken* longest = nullptr;
  std::ranges::subrange candidates(tokens_);
  for (std::size_t depth = 0; depth < text.size() && !candidates.empty(); ++depth) {
    const auto byte = [depth](std::string_view bytes) { return static_cast<unsigned char>(bytes[depth]); };
    candidates = std::ranges::equal_range(candidates, byte(text), {},
                                          [&](const AddedToken& token) { return byte(token.content); });
    if (!candidates.empty() && candidates.front().content.size() == depth + 1) {
      longest = &candidates.front();
      candidates.advance(1);
    }
  }
  return longest;
}

}  // namespace wisdom::text
