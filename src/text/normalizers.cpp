#include <algorithm>

#include "charsmap.hpp"
#include "parts.hpp"
#include "refusals.hpp"
#include "unicode.hpp"
#include "wisdom/core/base64.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::text {
namespace {

/// The Rust library looks up a longer grapheme cluster only character by character.
constexpr std::size_t kMaxClusterBytes = 5;

std::string decoded(const Section& value) try {
  const auto bytes = from_base64(value.text());
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
} catch (const std::invalid_argument&) {
  throw value.damaged("is not base64");
}

std::string written_text(const Section& value) {
  auto text = value.text();
  if (text.size() > kMaxRuleBytes) throw value.damaged(fmt::format("is over the limit of {} bytes", kMaxRuleBytes));
  return text;
}

void append_mapped(const Charsmap& rules, std::string_view cluster, std::string& result) {
  if (const auto rule = cluster.size() <= kMaxClusterBytes ? rules.shortest(cluster) : std::nullopt) {
    result += rule->replacement;
    return;
  }
  for (std::size_t at = 0; at < cluster.size();) {
    const auto character = next_character(cluster, at);
    const auto rule = character.size() < cluster.size() ? rules.shortest(character) : std::nullopt;
    result += rule ? rule->replacement : character;
  }
}

std::string replace_runs_of_spaces(std::string_view text, std::string_view content) {
  std::string result;
  for (auto at = text.find("  "); at != std::string_view::npos; at = text.find("  ")) {
    result.append(text.substr(0, at)).append(content);
    text.remove_prefix(std::min(text.find_first_not_of(' ', at), text.size()));
  }
  result += text;
  return result;
}

}  // namespace

Normalizer make_precompiled(const Section& declared) {
  return [rules = Charsmap(decoded(declared["precompiled_charsmap"]), declared.file())](std::string_view text) {
    std::string result;
    result.reserve(text.size());
    for (std::size_t at = 0; at < text.size();) append_mapped(rules, next_cluster(text, at), result);
    return result;
  };
}

Normalizer make_prepend(const Section& declared) {
  return [prefix = written_text(declared["prepend"])](std::string_view text) {
    return text.empty() ? std::string() : std::string(prefix).append(text);
  };
}

Normalizer make_replace(const Section& declared) {
  const auto content = written_text(declared["content"]);
  if (const auto regex = declared["pattern"]["Regex"]) {
    if (regex.text() != " {2,}") {
      throw unsupported(declared.file(), fmt::format(R"(a Replace with the pattern "{:.80}")", regex.text()));
    }
    return [content](std::string_view text) { return replace_runs_of_spaces(text, content); };
  }
  const auto pattern = declared["pattern"]["String"].text();
  if (pattern.empty() || pattern.size() > kMaxRuleBytes) {
    throw unsupported(declared.file(), fmt::format("a Replace with a pattern of {} bytes", pattern.size()));
  }
  return [pattern, content](std::string_view text) { return replace_all(text, pattern, content); };
}

Normalizer make_strip(const Section& declared) {
  return [left = declared["strip_left"].flag_or(true),
          right = declared["strip_right"].flag_or(true)](std::string_view text) {
    if (left) text.remove_prefix(skip_spaces(text, 0));
    return std::string(right ? trim_end(text) : text);
  };
}

Normalizer make_lowercase(const Section& /*declared*/) { return lower; }

}  // namespace wisdom::text
