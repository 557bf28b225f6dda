#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command.hpp"
#include "console.hpp"
#include "wisdom/core/error.hpp"
#include "wisdom/core/suggestion.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::cli {
namespace {

constexpr auto kShells = std::to_array<std::string_view>({"bash", "zsh"});

constexpr std::string_view kBashScript =
    R"sh(# Completion of wisdom-bench for bash. Made by: wisdom-bench completions bash

_wisdom_bench() {
  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}
  local command=run flags='' kind='' values='' joined=''
  COMPREPLY=()
  # bash splits --flag=value and key=value into three words.
  if [[ $word == = ]]; then
    word='' joined=yes
  elif [[ $flag == = ]]; then
    flag=${COMP_WORDS[COMP_CWORD - 2]} joined=yes
  fi
  [[ -z $joined ]] || flag=--${flag#--}
  [[ ${COMP_WORDS[1]} == -* ]] || command=${COMP_WORDS[1]}

  case $command in
@CASES@  esac
  if [[ $COMP_CWORD == 1 && $word != -* ]]; then
    kind=words values='@COMMANDS@'
  elif [[ $word == -* && -z $joined ]]; then
    kind=words values="$flags --help --version"
  fi

  case $kind in
  words) mapfile -t COMPREPLY < <(compgen -W "$values" -- "$word") ;;
  list) mapfile -t COMPREPLY < <(compgen -W "$values" -P "${word%"${word##*,}"}" -- "${word##*,}") ;;
  keys)
    mapfile -t COMPREPLY < <(compgen -W "$values" -S = -- "$word")
    compopt -o nospace
    ;;
  files) compopt -o default ;;
  folders) compopt -o dirnames ;;
  esac
}

complete -F _wisdom_bench wisdom-bench
)sh";

constexpr std::string_view kZshScript = R"sh(#compdef wisdom-bench
# Completion of wisdom-bench for zsh. Made by: wisdom-bench completions zsh

_wisdom-bench() {
  local name=run
  local -a described=(
@COMMANDS@  )
  if [[ $words[2] != -* ]]; then
    if ((CURRENT == 2)); then
      _describe command described
      return
    fi
    name=$words[2]
    shift words
    ((CURRENT--))
  fi
  case $name in
@CASES@  esac
}

if [[ $funcstack[1] == _wisdom-bench ]]; then
  _wisdom-bench "$@"
else
  compdef _wisdom-bench wisdom-bench
fi
)sh";

/// What a shell offers for a flag's value.
struct Offer {
  std::string_view kind;  ///< As the script for bash names it.
  std::string zsh_action;
  std::string values;
};

std::string command_words() { return fmt::format("{}", fmt::join(command_names(), " ")); }

Offer offer_for(const Flag& flag) {
  constexpr auto kPaths =
      std::to_array<std::string_view>({"FILE", "PATH", "MODEL", "PROGRAM", "COMMAND", "RUN", "RUN...", "BASE... NEW"});
  const auto values = flag.name == "COMMAND"
                          ? command_words()
                          : fmt::format("{}", fmt::join(flag.keys.empty() ? flag.choices : flag.keys, " "));
  if (!flag.keys.empty()) return {"keys", "compadd -S= - " + values, values};
  if (!values.empty() && flag.takes_list) return {"list", "_sequence compadd - " + values, values};
  if (!values.empty()) return {"words", fmt::format("({})", values), values};
  if (flag.placeholder == "DIR") return {"folders", "_files -/"};
  return std::ranges::count(kPaths, flag.placeholder) > 0 ? Offer{"files", "_files"} : Offer{"none", " "};
}

std::string bash_case(const Command& command) {
  std::vector<std::string_view> names;
  std::string valued;
  std::string positional;
  for (const auto& flag : command.flags) {
    if (flag.refused) continue;
    if (!flag.is_positional()) names.emplace_back(flag.name);
    if (flag.placeholder.empty()) continue;
    const auto offer = offer_for(flag);
    const auto action =
        fmt::format("kind={}{} ;;\n", offer.kind, offer.values.empty() ? "" : " values=" + shell_word(offer.values));
    if (flag.is_positional()) {
      positional = "    *) " + action;
    } else {
      valued += fmt::format("    {}) {}", flag.name, action);
    }
  }
  return fmt::format("  {})\n    flags='{}'\n    case $flag in\n{}{}    esac\n    ;;\n", command.name,
                     fmt::join(names, " "), valued, positional);
}

std::string zsh_escaped(std::string text) {
  for (const std::string special : {"\\", "[", "]", ":"})
    text = replace_all(text, special, fmt::format("\\{}", special));
  return text;
}

/// As `_arguments` takes it.
std::string zsh_spec(const Flag& flag) {
  if (flag.placeholder.empty()) return fmt::format("{}[{}]", flag.name, zsh_escaped(flag.help));
  const auto* repeats = flag.repeats() ? "*" : "";
  const auto value = fmt::format(":{}:{}", replace_all(flag.placeholder, ":", "\\:"), offer_for(flag).zsh_action);
  if (flag.is_positional()) return repeats + value;
  return fmt::format("{}{}=[{}]{}", repeats, flag.name, zsh_escaped(flag.help), value);
}

std::string zsh_case(const Command& command) {
  std::string specs;
  for (const auto& flag : command.flags) {
    if (!flag.refused) specs += " \\\n      " + shell_word(zsh_spec(flag));
  }
  return fmt::format("  {})\n    _arguments '--help[Show the help]' '--version[Show the version]'{}\n    ;;\n",
                     command.name, specs);
}

Exit print_completions(const Arguments& arguments) {
  const auto shell = arguments.all("SHELL").front();
  if (std::ranges::count(kShells, shell) == 0) throw bad_value("the shell", shell, choose_from(shell, kShells));
  const bool is_bash = shell == "bash";
  std::string cases;
  std::string described;
  for (const auto& command : commands()) {
    cases += is_bash ? bash_case(command) : zsh_case(command);
    described += fmt::format("    {}\n", shell_word(fmt::format("{}:{}", command.name, command.help)));
  }
  const auto script = replace_all(is_bash ? kBashScript : kZshScript, "@CASES@", cases);
  print(replace_all(script, "@COMMANDS@", is_bash ? command_words() : described));
  return Exit::ok;
}

}  // namespace

Command completions_command() {
  return {"completions",
          "Print the script that lets Tab complete commands and flags",
          {{.name = "SHELL",
            .placeholder = "SHELL",
            .help = "The shell that is to read it",
            .times = Times::once,
            .choices = {kShells.begin(), kShells.end()}}},
          print_completions};
}

}  // namespace wisdom::cli
