#include "wisdom/tune/tune.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "measuring.hpp"
#include "pairs.hpp"
#include "progress.hpp"
#include "run_outcome.hpp"
#include "verdict.hpp"
#include "wisdom/backends/conversion.hpp"
#include "wisdom/compare/budget.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/quality/agreement.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/render/markdown.hpp"
#include "wisdom/report/views/case_view.hpp"
#include "wisdom/report/views/tuning_view.hpp"

namespace wisdom::cli {
namespace {

constexpr const char* kBest = "best";

std::vector<std::string_view> goal_names() {
  return {metrics::kLatency.key, metrics::kFirstAnswer.key, metrics::kMemory.key};
}

/// The folder for conversions. A killed run's goes when the next one begins.
class Workshop {
 public:
  explicit Workshop(const suite::ResultsFolder& folder) : path_(folder.path() / ".wisdom-bench-tuning") {
    fs::remove_all(path_);
    make_folder(path_);
  }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

tune::Plan read_tune_plan(const Arguments& arguments) {
  tune::Plan plan;
  const auto goal = arguments.one("--goal").value_or("latency");
  settings::check_choice("goal", goal, goal_names());
  plan.goal = metrics::find_metric(goal);
  if (const auto text = arguments.one("--min-agreement")) plan.min_agreement = compare::parse_min_agreement(*text);
  if (const auto text = arguments.one("--time-limit")) plan.time_limit = read_time_limit(*text);
  plan.baseline = runner::make_job(read_settings(arguments));
  auto& settings = plan.baseline.settings;
  std::ignore = compare::parse_budgets(settings.budget);
  settings = backends::with_own_library(settings, console_progress());
  plan.tries = tune::parse_tries(settings, arguments.all("--try"));
  require_model(settings);
  return plan;
}

void check_room_for_best(suite::ResultsFolder& folder, const tune::Plan& plan) {
  folder.check_room({});
  for (const char* name : {"model.py", "requirements.txt", "README.md"}) folder.files().check(fs::path(kBest) / name);
  const auto& settings = plan.baseline.settings;
  std::vector paths{settings.model.value_or(""), settings.script.value_or("")};
  for (const auto& way : plan.tries) paths.push_back(way.vs.front().substr(way.vs.front().find('=') + 1));
  for (const auto& path : paths) {
    std::error_code no_path;
    if (!path_within(folder.path() / kBest, fs::canonical(path, no_path)) || no_path) continue;
    throw Error(Fault::input, fmt::format("cannot write to {}", folder.shown().string()),
                fmt::format("that would replace {}, which is to be measured", path), "Choose another --out.");
  }
}

/// It must not pass for this run's, and may be the user's only copy.
report::Document set_earlier_winner_aside(suite::ResultsFolder& folder) {
  if (!folder.files().has(fs::path(kBest) / "README.md")) return {};
  auto name = fmt::format("earlier-{}", kBest);
  for (int number = 2; fs::exists(fs::symlink_status(folder.path() / name)); ++number)
    name = fmt::format("earlier-{}-{}", kBest, number);
  fs::rename(folder.path() / kBest, folder.path() / name);
  return {report::Paragraph{"An earlier run's winner is now in " + (folder.shown() / name).string()}};
}

/// `ab` on the baseline as it was typed, against the winner.
std::vector<std::string> check_command(const Arguments& arguments, const tune::Plan& plan, const tune::Found& found) {
  std::vector<std::string> words{"wisdom-bench", "ab"};
  const auto add = [&](const std::string& flag, const std::string& value) {
    if (!value.starts_with('-')) words.push_back(flag);
    words.push_back(value.starts_with('-') ? fmt::format("{}={}", flag, value) : value);
  };
  const auto& settings = plan.baseline.settings;
  for (const auto& option : settings::options()) {
    const auto flag = fmt::format("--{}", option.name);
    if (option.name == "backend" && settings.given.contains("backend")) {
      add(flag, settings.backend);
    } else if (option.name == "precision" && found.pair.front().settings.given.contains("precision")) {
      add(flag, found.pair.front().settings.precision);
    } else if (option.holds<bool>() && arguments.has(flag)) {
      words.push_back(flag);
    } else {
      for (const auto& value : arguments.all(flag)) add(flag, value);
    }
  }
  for (const auto& text : found.winner->vs) add("--vs", text);
  if (found.tuning.measure)
    add("--min-agreement", fmt::format("{}", std::min(found.tuning.min_agreement, quality::kLeastCosine)));
  return words;
}

Exit run_tune(const Arguments& arguments) {
  auto plan = read_tune_plan(arguments);
  suite::ResultsFolder folder(arguments.one("--out"), subject(plan.baseline.settings));
  check_room_for_best(folder, plan);
  SideFolders folders(folder);
  folder.replace_earlier();
  const Workshop workshop(folder);
  plan.workshop = workshop.path();

  record::Run run{origin_of(arguments)};
  auto found = tune::find_best(plan, console_observer());
  if (found.cases.empty()) throw Interrupted();
  if (const auto& baseline = found.cases.front(); baseline.failure) {
    tell(report::failure_view(baseline));
    throw Error(Fault::input, "nothing was tuned, since the baseline does not run", "");
  }
  const auto best = folder.shown() / kBest;
  if (found.winner) {
    name_winner_in(best, found);
    found.tuning.check = check_command(arguments, plan, found);
  }
  const auto origin = run.origin;
  run.origin.warnings = found.warnings;
  run.origin.tuning = found.tuning;
  for (const auto& result : found.cases) run.cases.push_back(as_stored(result));

  Outcome outcome{.figures = report::tuning_view(run)};
  if (arguments.has("--json")) outcome.print = [&] { print(report::tuning_json(run)); };
  outcome.save = [&] {
    auto said = found.winner ? report::Document() : set_earlier_winner_aside(folder);
    append(said, save_run(run, folder));
    for (auto& side : folders.sides) side.begin();
    for (std::size_t side = 0; side < found.pair.size(); ++side)
      save_run({origin, {as_stored(found.pair[side])}}, folders.sides.at(side));
    if (!found.winner) return said;
    const auto place_of = [&](const fs::path& name) { return folder.files().claim(kBest / name); };
    hand_over(found, place_of);
    write_file(place_of("README.md"), record::without_credentials(to_markdown(report::winner_view(run))));
    if (found.pair.back().settings.script) said.emplace_back(report::Paragraph{"The winner is in " + best.string()});
    return said;
  };
  const auto code = finish(outcome);
  throw_if_interrupted();
  return code;
}

}  // namespace

Command tune_command() {
  auto flags = output_flags(
      {{.name = "--goal", .placeholder = "FIGURE", .help = "What to reduce (default latency)", .choices = goal_names()},
       {.name = "--try",
        .placeholder = "KEY=VALUE",
        .help = "A further contender, as in script=fast.py or threads=2,4; may repeat",
        .times = Times::any,
        .keys = workload_keys(settings::Use::tune)},
       {"--min-agreement", "X",
        "How alike a contender's answers must be: their cosine, share of equal answers or rank correlation (default "
        "0.99)"},
       {.name = "--budget",
        .placeholder = "FIGURE=LIMIT",
        .help = "Drop a contender that is over this limit, as in memory=500MB; may repeat",
        .times = Times::any,
        .keys = figure_keys()},
       {"--time-limit", "DURATION", "How long the search and its confirmation may take (default 10m)"}});
  flags.back().help = "Print the finding as JSON, and nothing else on stdout";
  return {"tune", "Find a faster way to run a model, and prove it", setting_flags(settings::Use::tune, flags),
          run_tune};
}

}  // namespace wisdom::cli
