#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace wisdom::cli {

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
  std::string placeholder;  ///< Empty for a flag that takes no value.
  std::string help;
  Times times = Times::at_most_once;
  std::string_view group;  ///< Its heading in `--help`, unless it is the command's own.
  bool refused = false;    ///< It is another command's. It stays out of `--help`, and `help` says what to do instead.
};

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

}  // namespace wisdom::cli
