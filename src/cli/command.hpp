#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wisdom/settings/groups.hpp"

namespace wisdom::cli {

namespace group = settings::group;

enum class Exit {
  ok = 0,
  regression = 1,
  nothing_ran = 2,
  case_failed = 3,
  not_comparable = 4,
  inconclusive = 5,
  interrupted = 130
};

/// The one that wins where both apply.
[[nodiscard]] Exit worse(Exit one, Exit other);

enum class Times { at_most_once, any, once, at_least_once };

/// A flag, or if its name lacks "--", a positional argument.
struct Flag {
  std::string name;
  std::string placeholder;  ///< Empty for a flag that takes no value. For an argument, what help calls it.
  std::string help;
  Times times = Times::at_most_once;
  std::string_view group;  ///< Its heading in `--help`, unless it is the command's own.
  bool refused = false;    ///< It is another command's. It stays out of `--help`, and `help` says what to do instead.
  std::vector<std::string_view> choices;  ///< For help and completion. The command checks them.
  std::vector<std::string_view> keys;     ///< What may stand before the = of its value.
  bool takes_list = false;                ///< Of values with commas between them.
  bool is_setting = false;                ///< It comes from the table of options.

  [[nodiscard]] bool is_positional() const { return !name.starts_with("--"); }
  [[nodiscard]] bool is_required() const { return times == Times::once || times == Times::at_least_once; }
  [[nodiscard]] bool repeats() const { return times == Times::any || times == Times::at_least_once; }
};

[[nodiscard]] Flag out_flag(std::string help);
/// For a command that prints text by default.
[[nodiscard]] Flag format_flag(std::vector<std::string_view> choices);
[[nodiscard]] Flag json_flag(std::string help = "The same as --format json");

/// What the user typed.
struct Arguments {
  std::vector<std::string> words;
  std::map<std::string, std::vector<std::string>, std::less<>> values;  ///< By the names of the flags given.
  std::vector<std::string> others;  ///< For a command that hands on the flags that it doesn't know.

  [[nodiscard]] bool has(std::string_view flag) const { return values.contains(flag); }
  [[nodiscard]] std::vector<std::string> all(std::string_view flag) const;
  [[nodiscard]] std::optional<std::string> one(std::string_view flag) const;
};

/// Never none, and empty parts are kept, so that they are refused like any other bad value.
[[nodiscard]] std::vector<std::string> split_at_commas(const std::string& list);

struct Command {
  std::string name;
  std::string help;
  std::vector<Flag> flags;
  Exit (*run)(const Arguments& arguments) = nullptr;
  bool takes_others = false;
};

/// In the order of `--help`. The first is the default.
[[nodiscard]] std::span<const Command> commands();
[[nodiscard]] std::vector<std::string_view> command_names();
/// Throws `Fault::input`, with the nearest name.
[[nodiscard]] const Command& command_named(std::string_view name);
/// For a flag that the command lacks: the commands that have it, else the nearest one that it has, else empty.
[[nodiscard]] std::string advice_on_unknown_flag(const Command& command, std::string_view word);

[[nodiscard]] Command run_command();
[[nodiscard]] Command compare_command();
[[nodiscard]] Command ab_command();
[[nodiscard]] Command bisect_command();
[[nodiscard]] Command tune_command();
[[nodiscard]] Command history_command();
[[nodiscard]] Command report_command();
[[nodiscard]] Command suite_command();
[[nodiscard]] Command merge_command();
[[nodiscard]] Command export_command();
[[nodiscard]] Command capacity_command();
[[nodiscard]] Command micro_command();
[[nodiscard]] Command doctor_command();
[[nodiscard]] Command setup_command();
[[nodiscard]] Command completions_command();
[[nodiscard]] Command help_command();

}  // namespace wisdom::cli
