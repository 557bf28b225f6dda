#include "wisdom/compare/history.hpp"

#include <set>

#include <fmt/format.h>

#include "console.hpp"
#include "verdict.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/render/markdown.hpp"
#include "wisdom/report/views/history_view.hpp"

namespace wisdom::cli {
namespace {

/// A run that counted twice would make the noise look smaller.
std::vector<std::string> distinct_runs(std::vector<std::string> paths) {
  std::set<fs::path> seen;
  std::erase_if(paths, [&](const fs::path& path) {
    std::error_code absent;
    const auto file = fs::canonical(fs::is_directory(path, absent) ? path / record::kFileName : path, absent);
    return !absent && !seen.insert(file).second;
  });
  if (paths.size() > 1) return paths;
  throw Error(Fault::input, "a history takes several runs, and only one path is given",
              "a lasting change shows from 6 runs on",
              "Keep each night's folder, and name them all, as in wisdom-bench history nightly/*.");
}

Exit run_history(const Arguments& arguments) {
  const auto format = format_name(arguments, {"text", "json", "markdown"});
  const auto paths = distinct_runs(arguments.all("RUN"));
  const auto read = [&](std::size_t at) {
    try {
      return record::read_run(paths[at]);
    } catch (const Error& error) {
      throw Error(Fault::input, error.what(), "Or leave that run out: the others are enough for a history.");
    }
  };
  const auto history = compare::find_history(
      paths, [&](std::size_t at, const auto& take) { take(read(at)); }, arguments.all("--threshold"));
  Outcome outcome{.code = history.is_slower() ? Exit::regression : Exit::ok};
  if (format == "text") {
    outcome.figures = report::history_view(history);
  } else {
    outcome.print = [&] {
      print(format == "json" ? dump_json(history, 2) + '\n' : to_markdown(report::history_view(history)));
    };
  }
  return finish(outcome);
}

}  // namespace

Command history_command() {
  return {
      "history",
      "Find lasting changes in a series of stored runs",
      {{"RUN", "RUN...", "Each a run.json or its folder, in any order", Times::at_least_once},
       {.name = "--threshold",
        .placeholder = "[FIGURE=]N%",
        .help = "The change that counts (default 5%); name another figure, as in p95=10%, to follow it too; may repeat",
        .times = Times::any,
        .keys = figure_keys()},
       format_flag({"text", "json", "markdown"}),
       json_flag()},
      run_history};
}

}  // namespace wisdom::cli
