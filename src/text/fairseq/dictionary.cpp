#include "dictionary.hpp"

#include <algorithm>
#include <array>

namespace wisdom::text {
namespace {

constexpr std::array<std::string_view, 4> kImplicit{"<s>", "<pad>", "</s>", "<unk>"};
constexpr std::string_view kOverwrite = " #fairseq:overwrite";

bool is_count(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && std::ranges::all_of(text, [](char digit) { return digit >= '0' && digit <= '9'; });
}

}  // namespace

Dictionary::Dictionary(const fs::path& path)
    : file_(path, "dictionary", "Use the dictionary that fairseq-preprocess wrote for this model: see --data."),
      ids_(path, file_.lines().size() + kImplicit.size()) {
  if (file_.lines().empty()) throw file_.fault("it is empty");
  tokens_.reserve(file_.lines().size() + kImplicit.size());
  for (const auto symbol : kImplicit) add(symbol);
  for (const auto& line : file_.lines()) {
    auto entry = line.text;
    const bool overwrites = entry.ends_with(kOverwrite);
    if (overwrites) entry.remove_suffix(kOverwrite.size());
    const auto gap = entry.rfind(' ');
    const auto word = entry.substr(0, gap);
    // No text yields a token with a blank in it, so such a file would turn every word into <unk>.
    const bool has_blank = word.size() > 1 && word.find_first_of(" \t") != std::string_view::npos;
    if (gap == std::string_view::npos || has_blank || !is_count(entry.substr(gap + 1))) {
      throw file_.fault(line, "is not a token, one space and a count");
    }
    if (!overwrites && ids_.find(word)) throw file_.fault(line, "repeats a token, and lacks #fairseq:overwrite");
    add(word);
  }
}

std::string_view Dictionary::token(std::int32_t id) const {
  const auto position = static_cast<std::size_t>(id);
  return tokens_[position < tokens_.size() ? position : kUnknown];
}

void Dictionary::add(std::string_view token) {
  ids_.add(token, static_cast<std::int32_t>(tokens_.size()));
  tokens_.push_back(token);
}

}  // namespace wisdom::text
