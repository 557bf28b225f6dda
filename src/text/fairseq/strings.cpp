#include "strings.hpp"

#include <algorithm>
#include <cstddef>

namespace wisdom::text {

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto end = at;
    if (!is_python_space(next(text, at))) continue;
    if (end > start) words.push_back(text.substr(start, end - start));
    start = at;
  }
  if (start < text.size()) words.push_back(text.substr(start));
  return words;
}

std::vector<std::string_view> split_at_spaces(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const auto word = text.substr(0, text.find(' '));
    if (!word.empty()) words.push_back(word);
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return words;
}

}  // namespace wisdom::text
