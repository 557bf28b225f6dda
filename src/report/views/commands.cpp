#include "views/commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "views/phrases.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

/// A report spells out control characters, and only $'…' turns those back.
std::string pasteable(std::string_view word) {
  if (printable(word) == word) return shell_word(word);
  std::string text = "$'";
  for (const char letter : word) {
    const auto byte = static_cast<unsigned char>(letter);
    text += std::isalnum(byte) != 0 || letter == ' ' ? std::string(1, letter) : fmt::format("\\x{:02x}", byte);
  }
  return text + '\'';
}

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const auto& word : words) line.append(line.empty() ? "" : " ").append(pasteable(word));
  return line;
}

void add_flag(std::vector<std::string>& words, std::string_view name, const std::string& value) {
  if (value.starts_with('-')) {
    words.push_back(fmt::format("--{}={}", name, value));
  } else {
    words.insert(words.end(), {fmt::format("--{}", name), value});
  }
}

}  // namespace

std::string run_command_line(const record::Origin& origin) { return shell_line(origin.command); }

std::string case_command_line(const record::Case& result) {
  static const Json defaults = Settings();
  const Json settings = result.settings;
  std::vector<std::string> words{"wisdom-bench"};
  for (const auto& option : settings::options()) {
    const auto value = settings.find(option.name);
    if (value == settings.end() || *value == defaults.value(option.name, Json())) continue;
    if (value->is_boolean()) {
      words.push_back(fmt::format("--{}", option.name));
    } else if (value->is_array()) {
      for (const auto& text : *value) add_flag(words, option.name, text.get<std::string>());
    } else if (option.placeholder == "DURATION") {
      add_flag(words, option.name, fmt::format("{}s", value->get<double>() / 1e9));
    } else {
      add_flag(words, option.name, value->is_string() ? value->get<std::string>() : value->dump());
    }
  }
  return shell_line(words);
}

std::optional<CommandLine> rerun_command(const AnalyzedRun& analyzed) {
  const auto& run = *analyzed.run;
  if (std::ranges::none_of(run.cases, record::failed_unexpectedly)) return {};
  if (analyzed.whole_cases == 1) return CommandLine{"To try it again:", case_command_line(run.cases.front())};
  return CommandLine{
      "To rerun all that isn't expected, into the same record, go to the folder of the whole run's results:",
      "wisdom-bench suite failed.json --out . --retry-failed"};
}

}  // namespace wisdom::report
