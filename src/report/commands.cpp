#include "commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

std::string shell_word(std::string_view word) {
  const auto bare = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_./=:,+%@").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, bare)) return std::string(word);
  // A report spells out control characters, and only $'…' turns those back.
  const bool spelt = printable(word) != word;
  std::string text = spelt ? "$'" : "'";
  for (const char letter : word) {
    if (!spelt) {
      text += letter == '\'' ? R"('\'')" : std::string(1, letter);
    } else {
      text += bare(letter) || letter == ' ' ? std::string(1, letter)
                                            : fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    }
  }
  return text + '\'';
}

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const auto& word : words) line.append(line.empty() ? "" : " ").append(shell_word(word));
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
  static const Json defaults = protocol::Settings();
  const Json settings = result.settings;
  std::vector<std::string> words{"wisdom-bench"};
  for (const auto& option : protocol::options()) {
    const auto value = settings.find(option.name);
    if (value == settings.end() || *value == defaults.value(option.name, Json())) continue;
    if (value->is_boolean()) {
      words.push_back(fmt::format("--{}", option.name));
    } else if (value->is_array()) {
      for (const auto& item : *value) add_flag(words, option.name, item.get<std::string>());
    } else if (option.name == "timeout") {
      add_flag(words, option.name, fmt::format("{}s", std::chrono::duration<double>(*result.settings.timeout).count()));
    } else {
      add_flag(words, option.name, value->is_string() ? value->get<std::string>() : value->dump());
    }
  }
  return shell_line(words);
}

std::vector<CommandLine> rerun_commands(const Survey& survey) {
  const auto& run = *survey.run;
  if (std::ranges::none_of(run.cases, record::failed_unexpectedly)) return {};
  if (survey.whole_cases == 1) return {{"To try it again:", case_command_line(run.cases.front())}};
  std::vector<CommandLine> lines{{"To rerun all that isn't expected, in the folder of the whole run's results:",
                                  "wisdom-bench suite failed.json"}};
  auto words = run.origin.command;
  if (words.size() < 2 || words[1] != "suite") return lines;
  for (const char* flag : {"--resume", "--retry-failed", "--overwrite"}) std::erase(words, flag);
  const bool has_out =
      std::ranges::any_of(words, [](const auto& word) { return word == "--out" || word.starts_with("--out="); });
  const auto command = shell_line(words) + (has_out ? "" : " --out DIR");
  const auto where = fmt::format("into the same record, from where the suite was started{}:",
                                 has_out ? "" : ", with its results' folder as DIR");
  const auto waits = [](const record::Case& result) { return marked_outcome(result).tone == Tone::quiet; };
  if (std::ranges::any_of(run.cases, [&](const auto& result) { return failed_unexpectedly(result) && !waits(result); }))
    lines.push_back({"Or to retry the failures " + where, command + " --retry-failed"});
  if (std::ranges::any_of(run.cases, waits))
    lines.push_back({"Or to run what never ended " + where, command + " --resume"});
  return lines;
}

}  // namespace wisdom::report
