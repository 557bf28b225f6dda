#include "help.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "console.hpp"
#include "help_texts.hpp"
#include "reference.hpp"
#include "wisdom/core/error.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::cli {
namespace {

constexpr std::size_t kCommandColumn = 15;
constexpr std::size_t kFlagColumn = 26;

/// `text` after `lead`, with its further lines starting below its first.
std::string wrapped(std::string_view text, std::size_t width, const std::string& lead = {}) {
  std::string lines;
  auto line = lead;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (line.size() > lead.size() && display_width(line) + 1 + display_width(word) > width)
      lines += std::exchange(line, std::string(lead.size(), ' ')) + '\n';
    line += line.size() > lead.size() ? ' ' + word : word;
  }
  return lines + line + '\n';
}

/// A term that overflows its column has a line to itself.
std::string help_entry(std::string_view term, std::string_view text, std::size_t column, std::size_t width) {
  if (term.size() + 4 <= column) return wrapped(text, width, fmt::format("  {:<{}}", term, column - 2));
  return fmt::format("  {}\n{}", term, wrapped(text, width, std::string(column, ' ')));
}

std::string examples_text(std::span<const Example> examples, std::size_t width) {
  std::string text = examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
  for (const auto& [purpose, command] : examples) {
    text += wrapped(fmt::format("{}:", purpose), width, "  ");
    text += fmt::format("    {}\n", replace_all(command, "\n", " \\\n        "));
  }
  return text;
}

std::string topic_text(const Topic& topic, std::size_t width) {
  auto text = fmt::format("\n{}:\n{}", topic.heading, wrapped(topic.text, width, "  "));
  for (const auto& [term, meaning] : topic.terms) text += help_entry(term, meaning, kFlagColumn, width);
  return text;
}

Exit print_help(const Arguments& arguments) {
  const auto name = arguments.one("COMMAND");
  if (name && arguments.has("--markdown"))
    throw Error(Fault::input, "--markdown covers all commands", "Leave out either it or the command.");
  if (arguments.has("--markdown")) {
    print(reference_page());
  } else {
    print(name ? command_help(command_named(*name), help_width()) : overview_help(help_width()));
  }
  return Exit::ok;
}

}  // namespace

std::string usage_of(const Command& command) {
  auto usage = "wisdom-bench " + command.name;
  for (const auto& flag : command.flags) {
    if (flag.is_required() || flag.is_positional())
      usage += flag.is_required() ? ' ' + synopsis_of(flag) : fmt::format(" [{}]", synopsis_of(flag));
  }
  return std::ranges::all_of(command.flags, &Flag::is_positional) ? usage : usage + " [FLAGS]";
}

std::string synopsis_of(const Flag& flag) {
  if (flag.is_positional()) return flag.placeholder;
  if (flag.placeholder.empty()) return flag.name;
  return fmt::format("{} {}{}", flag.name, flag.placeholder, flag.takes_list ? ",..." : "");
}

std::string meaning_of(const Flag& flag) {
  return flag.choices.empty() ? flag.help : fmt::format("{}: {}", flag.help, fmt::join(flag.choices, ", "));
}

std::vector<FlagGroup> in_groups(std::span<const Flag> flags) {
  std::vector<FlagGroup> groups;
  const auto add = [&](std::string_view heading, const auto& belongs) {
    FlagGroup found{heading};
    std::ranges::copy_if(flags, std::back_inserter(found.flags),
                         [&](const Flag& flag) { return !flag.refused && belongs(flag); });
    if (!found.flags.empty()) groups.push_back(std::move(found));
  };
  add("Arguments", [](const Flag& flag) { return flag.is_positional(); });
  for (const auto name : group::kInOrder)
    add(name.empty() ? "Flags" : name, [&](const Flag& flag) { return !flag.is_positional() && flag.group == name; });
  return groups;
}

std::string overview_help(std::size_t width) {
  auto text = wrapped(overview().about, width) + "\nUsage: wisdom-bench [COMMAND] [FLAGS]\n\nCommands:\n";
  for (const auto& command : commands()) text += help_entry(command.name, command.help, kCommandColumn, width);
  text += examples_text(overview().examples, width);
  for (const auto& topic : overview().topics) text += topic_text(topic, width);
  return text;
}

std::string command_help(const Command& command, std::size_t width) {
  const auto& [about, examples, topics, page] = help_text_of(command.name);
  auto text = wrapped(usage_of(command), width, "Usage: ") + '\n';
  text += wrapped(fmt::format("{}. {}", command.help, about), width) + examples_text(examples, width);
  for (const auto& topic : topics) text += topic_text(topic, width);
  for (const auto& [heading, flags] : in_groups(command.flags)) {
    text += fmt::format("\n{}:\n", heading);
    for (const auto& flag : flags) text += help_entry(synopsis_of(flag), meaning_of(flag), kFlagColumn, width);
  }
  return page.empty() ? text : fmt::format("{}\nMore is in the manual: docs/{}\n", text, page);
}

Command help_command() {
  return {"help",
          "Show a command's examples and flags",
          {{"COMMAND", "COMMAND", "The command to explain (default: list them all)"},
           {"--markdown", "", "Print the reference of all commands and flags"}},
          print_help};
}

}  // namespace wisdom::cli
