#include "reference.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "help.hpp"
#include "help_texts.hpp"

namespace wisdom::cli {
namespace {

constexpr std::string_view kReferenceOpening = R"(# Commands and flags

<!-- Made by `wisdom-bench help --markdown`. Edit src/settings/options.cpp or src/cli, not this file. -->

Each command is listed with its own flags. Those that describe what to measure are shared, and are listed once, under
[Settings](#settings). `wisdom-bench help COMMAND` prints the same with examples. Without a command, it is `run`.
Every command also takes `--help` and `--version`.

)";

constexpr std::string_view kSettingsOpening = R"(
## Settings

Without its dashes, a setting's name is also a key of a suite file, of `ab --vs` and of a record's `settings`.
Under `run`, one shown with `,...` takes a comma list, and each combination of values is one case.
)";

std::string in_markdown(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\|<*~").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string flag_table(std::span<const FlagGroup> groups) {
  if (groups.empty()) return {};
  std::string table = "\n| flag | meaning |\n| --- | --- |\n";
  for (const auto& one : groups) {
    for (const auto& flag : one.flags)
      table += fmt::format("| `{}` | {} |\n", synopsis_of(flag), in_markdown(meaning_of(flag)));
  }
  return table;
}

/// Names those that it takes or those that it refuses, whichever are fewer.
std::string settings_taken_by(const Command& command) {
  std::vector<std::string> taken;
  std::vector<std::string> refused;
  for (const auto& flag : command.flags) {
    if (flag.is_setting) (flag.refused ? refused : taken).push_back(fmt::format("`{}`", flag.name));
  }
  if (taken.empty()) return {};
  if (refused.empty()) return "\nIt also takes all the [settings](#settings).\n";
  if (taken.size() < refused.size())
    return fmt::format("\nOf the [settings](#settings), it takes {}.\n", fmt::join(taken, ", "));
  return fmt::format("\nIt also takes the [settings](#settings), except {}.\n", fmt::join(refused, ", "));
}

std::string command_section(const Command& command) {
  auto own = command.flags;
  std::erase_if(own, [](const Flag& flag) { return flag.is_setting; });
  return fmt::format("\n## {}\n\n`{}`\n\n{}. {}\n{}{}", command.name, usage_of(command), command.help,
                     in_markdown(help_text_of(command.name).about), flag_table(in_groups(own)),
                     settings_taken_by(command));
}

}  // namespace

std::string reference_page() {
  auto page = fmt::format("{}| command | what it does |\n| --- | --- |\n", kReferenceOpening);
  for (const auto& command : commands()) page += fmt::format("| [`{0}`](#{0}) | {1} |\n", command.name, command.help);
  for (const auto& command : commands()) page += command_section(command);
  page += kSettingsOpening;
  auto shared = command_named("run").flags;
  std::erase_if(shared, [](const Flag& flag) { return !flag.is_setting; });
  for (const auto& one : in_groups(shared)) page += fmt::format("\n### {}\n{}", one.heading, flag_table({&one, 1}));
  return page;
}

}  // namespace wisdom::cli
