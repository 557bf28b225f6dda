#include "pattern_syntax.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "refusals.hpp"

namespace wisdom::text {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

// PCRE2's own \s also matches U+180E.
constexpr std::array<Spelling, 4> kShorthands{
    {{R"(\s)", R"(\p{White_Space})"}, {R"(\S)", R"(\P{White_Space})"}, {R"(\d)", R"(\d)"}, {R"(\D)", R"(\D)"}}};
constexpr std::string_view kSameEscapes = R"(tnfr !"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)";
constexpr std::array<std::string_view, 13> kCategories{"L",  "Lu", "Ll", "Lt", "Lm", "Lo", "M",
                                                       "Mn", "N",  "Nd", "P",  "S",  "Z"};
/// Without regard to case, Oniguruma matches these to single characters such as "ß" and "ﬁ". PCRE2 doesn't.
constexpr std::array<std::string_view, 5> kLigatures{"ss", "st", "ff", "fi", "fl"};

bool is_among(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

class PatternTranslator {
 public:
  PatternTranslator(std::string_view source, fs::path file) : rest_(source), file_(std::move(file)) {}

  std::string run() && {
    while (!rest_.empty()) item();
    return std::move(result_);
  }

 private:
  void item() {
    if (next_is("\\")) return escape();
    if (next_is("[")) return character_class();
    if (next_is("(?i:")) return caseless_group();
    if (next_is("(?:") || next_is("(?=") || next_is("(?!")) return copy(3);
    if (next_is("{")) return interval();
    // The two end a repeated group by different rules, and it would fill the JIT's stack.
    refuse_if(next_is(")*") || next_is(")+") || next_is("){"));
    refuse_if(next_is("(?") || next_is("(*") || is_among(rest_.front(), "^$."));
    copy(1);
  }

  void escape() {
    for (const auto& [theirs, ours] : kShorthands) {
      if (!next_is(theirs)) continue;
      result_ += ours;
      return rest_.remove_prefix(theirs.size());
    }
    if (next_is("\\p{") || next_is("\\P{")) {
      const auto name = up_to('}', 3);
      refuse_if(std::ranges::find(kCategories, name) == kCategories.end());
      return copy(name.size() + 4);
    }
    refuse_if(rest_.size() < 2 || !is_among(rest_[1], kSameEscapes));
    copy(2);
  }

  /// Oniguruma alone nests and intersects classes.
  void character_class() {
    refuse_if(next_is("[]") || next_is("[^]"));
    copy(1);
    while (!next_is("]")) {
      refuse_if(rest_.empty() || next_is("[") || next_is("&&"));
      next_is("\\") ? escape() : copy(1);
    }
    copy(1);
  }

  /// Only a choice of plain words, such as English contractions.
  void caseless_group() {
    const auto words = up_to(')', 4);
    refuse_if(words.find_first_not_of("abcdefghijklmnopqrstuvwxyz'|") != std::string_view::npos);
    for (const auto letters : kLigatures) refuse_if(words.find(letters) != std::string_view::npos);
    copy(words.size() + 4);
  }

  /// To Oniguruma, a `+` or `?` after one may be a second repetition.
  void interval() {
    const auto counts = up_to('}', 1);
    refuse_if(counts.empty() || counts.front() == ',' || counts.find_first_not_of("0123456789,") != counts.npos);
    const auto after = rest_.substr(counts.size() + 2);
    refuse_if(after.starts_with('+') || after.starts_with('?'));
    copy(counts.size() + 2);
  }

  [[nodiscard]] bool next_is(std::string_view start) const { return rest_.starts_with(start); }

  [[nodiscard]] std::string_view up_to(char closing, std::size_t start) const {
    const auto end = rest_.find(closing, start);
    refuse_if(end == std::string_view::npos);
    return rest_.substr(start, end - start);
  }

  void copy(std::size_t size) {
    result_ += rest_.substr(0, size);
    rest_.remove_prefix(size);
  }

  void refuse_if(bool differs) const {
    if (differs) throw unsupported(file_, fmt::format(R"(a pattern with the syntax at "{:.20}")", rest_));
  }

  std::string_view rest_;
  fs::path file_;
  std::string result_;
};

}  // namespace

std::string to_pcre2_syntax(std::string_view source, const fs::path& file) {
  return PatternTranslator(source, file).run();
}

}  // namespace wisdom::text
