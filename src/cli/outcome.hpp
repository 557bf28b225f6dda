#pragma once

#include <functional>

#include "command.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::cli {

/// What a command has to say and to keep, once it has measured or judged.
struct Outcome {
  report::Document figures;
  report::Document troubles;  ///< For stderr.
  /// Writes the records and reports, and says where they went.
  std::function<report::Document()> save = [] { return report::Document(); };
  /// Prints the form that programs read, if one was asked for. Stdout then gets nothing else.
  std::function<void()> print;
  bool figures_alone = false;  ///< Even as text, they share stdout with nothing.
  Exit code = Exit::ok;
};

/// The end of every command that gives figures: shows, saves, prints, and returns the exit code.
/// A failure to save is thrown only once the figures are out, so that a full disk doesn't take them with it.
[[nodiscard]] Exit finish(const Outcome& outcome);

}  // namespace wisdom::cli
