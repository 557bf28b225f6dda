#pragma once

#include <string_view>
#include <utility>
#include <vector>

/// The prose of the help: all that the table of flags doesn't say.
namespace wisdom::cli {

struct Example {
  std::string_view purpose;
  std::string_view command;  ///< With a line break wherever it would pass 80 columns.
};

struct Topic {
  std::string_view heading;
  std::string_view text;
  std::vector<std::pair<std::string_view, std::string_view>> terms;  ///< Each with its meaning.
};

struct HelpText {
  std::string_view about;
  std::vector<Example> examples;
  std::vector<Topic> topics;
  std::string_view page;  ///< In docs/.
};

[[nodiscard]] const HelpText& overview();
[[nodiscard]] const HelpText& help_text_of(std::string_view command);

}  // namespace wisdom::cli
