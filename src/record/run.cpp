#include "wisdom/record/run.hpp"

#include <algorithm>

#include <fmt/chrono.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::record {

bool same_input(const Sentence& one, const Sentence& other) {
  return one.text == other.text && one.pair == other.pair && one.digest == other.digest;
}

std::string input_text(const Sentence& sentence, std::size_t width) {
  if (!sentence.pair) return clip(sentence.text, width);
  constexpr std::string_view kBar = " | ";
  const auto room = width - kBar.size();
  const auto first = clip(sentence.text, room - std::min(room / 2, display_width(*sentence.pair)));
  return fmt::format("{}{}{}", first, kBar, clip(*sentence.pair, room - display_width(first)));
}

bool never_ended(const Case& result) {
  return result.status == Status::interrupted || result.status == Status::not_run;
}

bool failed_unexpectedly(const Case& result) {
  return result.failure && (!result.expect_failure || never_ended(result));
}

std::string timestamp() {
  return fmt::format("{:%FT%T}Z", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

}  // namespace wisdom::record
