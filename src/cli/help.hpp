#pragma once

#include <span>

#include "command.hpp"

/// What `--help` prints, made from the table of commands and flags.
namespace wisdom::cli {

/// The commands, three examples, and where the rest is.
[[nodiscard]] std::string overview_help(std::size_t width);
[[nodiscard]] std::string command_help(const Command& command, std::size_t width);

/// "wisdom-bench bisect GOOD BAD [FLAGS]"
[[nodiscard]] std::string usage_of(const Command& command);
/// "--batch N"
[[nodiscard]] std::string synopsis_of(const Flag& flag);
/// Its help, with its choices.
[[nodiscard]] std::string meaning_of(const Flag& flag);

struct FlagGroup {
  std::string_view heading;
  std::vector<Flag> flags;
};

/// Arguments first and rare flags last, without those that are refused.
[[nodiscard]] std::vector<FlagGroup> in_groups(std::span<const Flag> flags);

}  // namespace wisdom::cli
