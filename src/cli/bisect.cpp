#include "wisdom/bisect/bisect.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "measuring.hpp"
#include "pairs.hpp"
#include "progress.hpp"
#include "run_outcome.hpp"
#include "verdict.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/report/render/markdown.hpp"
#include "wisdom/report/views/bisection_view.hpp"

namespace wisdom::cli {
namespace {

using compare::Bisection;

constexpr int kFewestForVerdict = 7;

struct BisectFormat {
  std::string_view name, file;
  std::string (*render)(const Bisection& bisection);
};

constexpr auto kBisectFormats = std::to_array<BisectFormat>({
    {"json", "bisect.json", [](const Bisection& bisection) { return dump_json(bisection, 2) + '\n'; }},
    {"markdown", "bisect.md",
     [](const Bisection& bisection) { return to_markdown(report::bisection_view(bisection)); }},
    {"html", "bisect.html", report::bisection_page},
});

bisect::Plan read_bisect_plan(const Arguments& arguments) {
  bisect::Plan plan{arguments.all("GOOD").front(), arguments.all("BAD").front(), read_pairs_plan(arguments),
                    arguments.one("--setup")};
  require_own_files(plan.pairs.jobs[0].settings, "bisect");
  if (plan.pairs.pairs && *plan.pairs.pairs < kFewestForVerdict) {
    throw bad_value(
        "--processes", std::to_string(*plan.pairs.pairs),
        fmt::format("Fewer than {} pairs give no verdict on the ends. Without it, each step takes what it needs.",
                    kFewestForVerdict));
  }
  std::ignore = system::Repository(".").first_parents(plan.good, plan.bad);
  return plan;
}

Exit run_bisect(const Arguments& arguments) {
  const auto format = format_name(arguments, {"text", "json", "markdown", "html"});
  const auto plan = read_bisect_plan(arguments);
  suite::ResultsFolder folder(arguments.one("--out"), subject(plan.pairs.jobs[0].settings));
  for (const auto& one : kBisectFormats) folder.files().check(one.file);
  SideFolders folders(folder);
  bisect::Found found;
  try {
    found = bisect::find_commit(plan, origin_of(arguments), console_observer());
  } catch (const Interrupted&) {
    tell({report::Paragraph{"The same command goes on from the comparisons that have ended."}});
    throw;
  }
  const auto& bisection = found.bisection;
  Outcome outcome{.figures_alone = true, .code = bisection.culprit() != nullptr ? Exit::ok : Exit::inconclusive};
  if (format == "text") {
    outcome.figures = report::bisection_view(bisection);
  } else {
    outcome.print = [&] { print(std::ranges::find(kBisectFormats, format, &BisectFormat::name)->render(bisection)); };
  }
  outcome.save = [&]() -> report::Document {
    remove_comparison(folder);
    for (const auto& one : kBisectFormats) write_file(folder.files().claim(one.file), one.render(bisection));
    for (auto& side : folders.sides) side.begin();
    for (std::size_t side = 0; side < found.sides.size(); ++side) save_run(found.sides[side], folders.sides.at(side));
    return {report::Paragraph{fmt::format("\nWrote {}", (folder.shown() / "bisect.{html,md,json}").string())}};
  };
  return finish(outcome);
}

}  // namespace

Command bisect_command() {
  auto flags =
      rule_flags({{"GOOD", "GOOD", "A commit that is still fast", Times::once},
                  {"BAD", "BAD", "A later one that is slower", Times::once},
                  setup_flag(),
                  {"--time-limit", "DURATION", "For each comparison, stop adding pairs after this (default 5m)"},
                  out_flag("Where the finding goes, and a/ and b/ (default results/<model>/<time>)"),
                  format_flag({"text", "json", "markdown", "html"}),
                  json_flag()});
  for (const char* name : {"--vs", "--base-ref"})
    flags.push_back(
        {.name = name, .placeholder = "VALUE", .help = "Its sides are commits: leave it out.", .refused = true});
  return {"bisect", "Find the commit that made a model slower", setting_flags(settings::Use::ab, flags), run_bisect};
}

}  // namespace wisdom::cli
