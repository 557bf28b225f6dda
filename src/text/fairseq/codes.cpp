#include "codes.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <tuple>
#include <vector>

#include "strings.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::text {
namespace {

constexpr std::string_view kWordEnd = "</w>";
constexpr std::string_view kVersion = "#version:";

/// One word on its way from characters to subwords. A symbol is known by the offset at which it starts.
class Merger {
 public:
  Merger(std::string_view word, bool end_stands_alone, const Vocabulary& ranks)
      : ranks_(&ranks), text_(std::string(word).append(kWordEnd)), links_(text_.size() + 1) {
    std::size_t start = 0;
    for (std::size_t at = 1; at <= text_.size(); ++at) {
      const bool in_word = at < word.size() && !is_continuation(word[at]);
      if (!in_word && at != text_.size() && !(at == word.size() && end_stands_alone)) continue;
      links_[start].end = at;
      links_[at].before = start;
      if (start > 0) offer(links_[start].before);
      start = at;
    }
  }

  /// All occurrences of the best pair merge before any pair that they form is looked at, even a better one.
  void run() {
    std::vector<std::size_t> merged;
    while (!queue_.empty()) {
      for (const auto best = std::get<0>(queue_.top()); !queue_.empty() && std::get<0>(queue_.top()) == best;) {
        const auto [rank, start, end] = queue_.top();
        queue_.pop();
        if (merge(start, end)) merged.push_back(start);
      }
      for (const auto start : merged) {
        if (start > 0) offer(links_[start].before);
        offer(start);
      }
      merged.clear();
    }
  }

  [[nodiscard]] std::size_t end_of(std::size_t start) const { return links_[start].end; }

 private:
  struct Link {
    std::size_t before = 0;
    std::size_t end = 0;  // 0 where no symbol starts.
  };
  using Pair = std::tuple<std::int32_t, std::size_t, std::size_t>;  // Rank, start, end.

  void offer(std::size_t start) {
    const auto middle = end_of(start);
    if (middle == text_.size()) return;
    left_.assign(text_, start, middle - start).push_back(' ');
    const auto right = std::string_view(text_).substr(middle, end_of(middle) - middle);
    if (const auto rank = ranks_->find(left_, right)) queue_.emplace(*rank, start, end_of(middle));
  }

  /// False if either symbol has become part of another since the pair was offered.
  bool merge(std::size_t start, std::size_t end) {
    const auto middle = end_of(start);
    if (middle == 0 || end_of(middle) != end) return false;
    links_[middle].end = 0;
    links_[start].end = end;
    links_[end].before = start;
    return true;
  }

  const Vocabulary* ranks_;
  std::string text_, left_;
  std::vector<Link> links_;
  std::priority_queue<Pair, std::vector<Pair>, std::greater<>> queue_;
};

}  // namespace

Codes::Codes(const fs::path& path)
    : Codes(path,
            LineFile(path, "codes", "Name what subword-nmt or fastBPE learned for this model with --bpe-codes.")) {}

Codes::Codes(const fs::path& path, const LineFile& file) : ranks_(path, file.lines().size()) {
  std::span lines = file.lines();
  std::string_view version;
  if (!lines.empty() && trim(lines.front().text).starts_with(kVersion)) {
    version = trim(trim(lines.front().text).substr(kVersion.size()));
    if (version != "0.1" && version != "0.2") throw file.fault(lines.front(), "names a version other than 0.1 and 0.2");
    lines = lines.subspan(1);
  }
  if (lines.empty()) throw file.fault("it holds no codes");
  const bool has_counts = version.empty() && split_at_spaces(lines.front().text).size() == 3;
  end_stands_alone_ = !has_counts && version != "0.2";

  std::string pair;
  std::int32_t rank = 0;
  for (const auto& line : lines) {
    const auto columns = split_at_spaces(line.text);
    if (columns.size() != (has_counts ? 3U : 2U)) {
      throw file.fault(line, has_counts ? "is not two symbols and a count, as the first line is"
                                        : "is not two symbols with a space between");
    }
    pair.assign(columns[0]).append(" ").append(columns[1]);
    if (!ranks_.find(pair)) ranks_.add(pair, rank++);
    marks_word_ends_ = marks_word_ends_ || pair.ends_with(kWordEnd);
  }
}

std::string Codes::split(std::string_view text) const {
  std::string result;
  for (const auto word : split_at_spaces(text)) {
    if (!result.empty()) result += ' ';
    append_subwords(word, result);
  }
  return result;
}

std::string Codes::join(std::string_view subwords) {
  return std::string(trim(replace_all(std::string(subwords).append(" "), "@@ ", "")));
}

void Codes::append_subwords(std::string_view word, std::string& result) const {
  Merger merger(word, end_stands_alone_, ranks_);
  merger.run();
  for (std::size_t start = 0; start < word.size(); start = merger.end_of(start)) {
    if (start > 0) result += "@@ ";
    result += word.substr(start, merger.end_of(start) - start);
  }
}

}  // namespace wisdom::text
