#include "pairs.hpp"

#include <fmt/format.h>

#include "measuring.hpp"
#include "verdict.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/paired/turns.hpp"

namespace wisdom::cli {

paired::Plan read_pairs_plan(const Arguments& arguments) {
  const auto a = read_settings(arguments);
  auto [b, keys] = paired::vary(a, arguments.all("--vs"));
  std::array sides{a, std::move(b)};
  backends::drop_inapplicable(sides);
  paired::Plan plan{{runner::make_job(sides[0]), runner::make_job(sides[1])}, std::move(keys), read_rules(arguments)};
  paired::require_same_idle(sides[0], sides[1], "ab");
  if (arguments.has("--processes")) plan.pairs = a.processes;
  if (const auto text = arguments.one("--time-limit")) {
    if (plan.pairs) {
      throw Error(Fault::input, arguments.words.front() + " cannot obey both --processes and --time-limit",
                  "--processes measures that many pairs, however long they take", "Leave out one of them.");
    }
    plan.time_limit = read_time_limit(*text);
  }
  return plan;
}

Duration read_time_limit(const std::string& text) {
  if (const auto limit = parse_duration(text)) return *limit;
  throw bad_value("--time-limit", text, "Give a duration such as 90s or 20m.");
}

Flag setup_flag() {
  return {"--setup", "COMMAND", "Run this in a shell in each worktree first, to build or install that commit"};
}

void require_own_files(const Settings& settings, std::string_view command) {
  if (!is_attached(settings)) return;
  throw Error(Fault::input, fmt::format("{} cannot measure a server that is already running", command),
              "it would be the same server at every commit", "Give the command that starts it, with --serve.");
}

SideFolders::SideFolders(suite::ResultsFolder& folder)
    : sides{suite::ResultsFolder(checked(folder, "a"), ""), suite::ResultsFolder(checked(folder, "b"), "")} {
  for (auto& side : sides) {
    side.check_room({});
    side.replace_earlier();
  }
}

fs::path SideFolders::checked(suite::ResultsFolder& folder, const char* name) {
  for (const char* side : {"a", "b"}) folder.files().check_folder(side);
  return folder.shown() / name;
}

}  // namespace wisdom::cli
