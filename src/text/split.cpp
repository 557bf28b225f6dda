#include "parts.hpp"
#include "pattern.hpp"
#include "refusals.hpp"

namespace wisdom::text {

PreTokenizer make_split(const Section& declared) {
  const auto regex = declared["pattern"]["Regex"];
  if (!regex) throw unsupported(declared.file(), "a Split whose pattern is not a Regex");
  const auto behavior = declared["behavior"].text();
  if (behavior != "Isolated" && behavior != "Removed") {
    throw unsupported(declared.file(), fmt::format(R"(a Split with the behavior "{:.80}")", behavior));
  }
  const bool inverted = declared["invert"].flag_or(false);
  return [pattern = Pattern(regex.text(), declared.file()), keep_matches = behavior == "Isolated" || inverted,
          keep_gaps = behavior == "Isolated" || !inverted](std::string_view text, const WordSink& sink) {
    pattern.for_each_match(text, [&](std::string_view match) {
      const auto gap = text.substr(0, static_cast<std::size_t>(match.data() - text.data()));
      if (keep_gaps && !gap.empty()) sink(gap);
      if (keep_matches) sink(match);
      text.remove_prefix(gap.size() + match.size());
    });
    if (keep_gaps && !text.empty()) sink(text);
  };
}

}  // namespace wisdom::text
