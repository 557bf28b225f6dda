#include "command.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/error.hpp"
#include "wisdom/core/suggestion.hpp"

namespace wisdom::cli {

Exit worse(Exit one, Exit other) {
  constexpr std::array kWorstFirst{Exit::interrupted, Exit::nothing_ran,  Exit::regression, Exit::not_comparable,
                                   Exit::case_failed, Exit::inconclusive, Exit::ok};
  return *std::ranges::find_if(kWorstFirst, [&](Exit code) { return code == one || code == other; });
}

Flag out_flag(std::string help) { return {"--out", "DIR", std::move(help), Times::at_most_once, group::kOutput}; }

Flag format_flag(std::vector<std::string_view> choices) {
  return {.name = "--format",
          .placeholder = "NAME",
          .help = "What to print (default text)",
          .group = group::kOutput,
          .choices = std::move(choices)};
}

Flag json_flag(std::string help) { return {"--json", "", std::move(help), Times::at_most_once, group::kOutput}; }

std::vector<std::string> Arguments::all(std::string_view flag) const {
  const auto found = values.find(flag);
  return found == values.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::one(std::string_view flag) const {
  return has(flag) ? std::optional(all(flag).back()) : std::nullopt;
}

std::vector<std::string> split_at_commas(const std::string& list) {
  std::vector<std::string> parts;
  std::istringstream stream(list + ',');
  for (std::string part; getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

std::span<const Command> commands() {
  static const std::vector all{run_command(),    tune_command(),    ab_command(),          compare_command(),
                               bisect_command(), history_command(), capacity_command(),    suite_command(),
                               merge_command(),  report_command(),  export_command(),      micro_command(),
                               doctor_command(), setup_command(),   completions_command(), help_command()};
  return all;
}

std::vector<std::string_view> command_names() {
  std::vector<std::string_view> names;
  for (const auto& command : commands()) names.emplace_back(command.name);
  return names;
}

const Command& command_named(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &Command::name);
  if (found != commands().end()) return *found;
  throw Error(Fault::input, fmt::format("there is no command \"{}\"", name), did_you_mean(name, command_names()),
              "To time a model, name it with --model. wisdom-bench --help lists the commands.");
}

std::string advice_on_unknown_flag(const Command& command, std::string_view word) {
  const auto typed = word.substr(0, word.find('='));
  std::vector<std::string_view> owners;
  for (const auto& other : commands()) {
    if (std::ranges::any_of(other.flags, [&](const Flag& flag) { return flag.name == typed && !flag.refused; }))
      owners.emplace_back(other.name);
  }
  std::vector<std::string_view> names{"--help", "--version"};
  for (const auto& flag : command.flags) {
    if (!flag.refused && !flag.is_positional()) names.emplace_back(flag.name);
  }
  return owners.empty() ? did_you_mean(typed, names) : fmt::format("It is a flag of {}.", fmt::join(owners, ", "));
}

}  // namespace wisdom::cli
