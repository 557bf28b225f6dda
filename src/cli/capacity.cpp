#include "wisdom/analysis/capacity.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <concepts>
#include <limits>

#include <fmt/format.h>

#include "console.hpp"
#include "measuring.hpp"
#include "progress.hpp"
#include "run_outcome.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/capacity/capacity_case.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/pattern.hpp"
#include "wisdom/core/suggestion.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/views/capacity_view.hpp"
#include "wisdom/report/views/case_view.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostReplicas = 256;
constexpr std::size_t kLargestBatch = 1024;
constexpr std::size_t kLongestList = 32;

template <class Number>
std::optional<Number> number_within(std::string_view text, Number least, Number most) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool sound = error == std::errc() && end == text.data() + text.size() && number >= least && number <= most;
  return sound ? std::optional(number) : std::nullopt;
}

template <class Number>
Number read_number(std::string_view flag, std::string_view text, Number least, Number most) {
  if (const auto number = number_within(trim(text), least, most)) return *number;
  throw bad_value(flag, text,
                  fmt::format("Give a {}number from {} to {}.", std::integral<Number> ? "whole " : "", least, most));
}

template <class Number>
std::vector<Number> read_list(const Arguments& arguments, std::string_view flag, Number least, Number most) {
  std::vector<Number> numbers;
  for (const auto& value : arguments.all(flag)) {
    for (const auto& part : split_at_commas(value)) {
      const auto number = read_number(flag, part, least, most);
      if (std::ranges::count(numbers, number) > 0) throw bad_value(flag, value, "Name each number once.");
      if (numbers.size() == kLongestList) throw bad_value(flag, value, fmt::format("Give at most {}.", kLongestList));
      numbers.push_back(number);
    }
  }
  return numbers;
}

Duration read_duration(std::string_view flag, std::string_view text) {
  const auto duration = parse_duration(text);
  if (!duration || *duration > 1h) throw bad_value(flag, text, "Give a duration of up to 1h, such as 5ms or 30s.");
  return *duration;
}

record::Objective read_objective(const std::string& text) {
  // Plain seconds are refused, since whoever writes p95=200 means milliseconds.
  if (const auto parts = find_pattern("^(([a-z_]+):)?p([^=]+)=(.*[a-z])$", text); !parts.empty()) {
    const auto* figure = std::ranges::find(record::kFigureNames, parts[2].empty() ? "latency" : parts[2]);
    if (figure == record::kFigureNames.end())
      throw bad_value("--slo", text, choose_from(parts[2], record::kFigureNames));
    const auto percentile = number_within(parts[3], 50.0, 99.9);
    const auto limit = parse_duration(parts[4]);
    if (percentile && limit && *limit <= 1h)
      return {*percentile, *limit, static_cast<record::Figure>(figure - record::kFigureNames.begin())};
  }
  throw bad_value("--slo", text,
                  "Give a percentile from p50 to p99.9 and a limit with its unit, as in p95=200ms. Before it may stand "
                  "first_token: or later_token:.");
}

std::vector<record::Objective> read_objectives(const Arguments& arguments) {
  std::vector<record::Objective> objectives;
  for (const auto& text : arguments.all("--slo")) {
    const auto objective = read_objective(text);
    if (std::ranges::count(objectives, metrics::percentile_name(objective), metrics::percentile_name) > 0)
      throw bad_value("--slo", text, "Give each percentile of a figure one limit.");
    objectives.push_back(objective);
  }
  return objectives;
}

capacity::Plan read_capacity_plan(const Arguments& arguments, const Settings& settings) {
  const auto objectives = read_objectives(arguments);
  capacity::Plan plan{.objective = objectives.front(),
                      .rates = read_list(arguments, "--rate", 0.001, 1e6),
                      .more_objectives = {objectives.begin() + 1, objectives.end()}};
  if (const auto text = arguments.one("--duration")) plan.duration = read_duration("--duration", *text);
  if (const auto text = arguments.one("--seed"))
    plan.seed = read_number("--seed", *text, std::uint32_t{0}, std::numeric_limits<std::uint32_t>::max());
  if (const auto text = arguments.one("--min-requests")) {
    plan.min_requests = read_number("--min-requests", *text, capacity::fewest_requests(plan.highest_objective()),
                                    capacity::kMostRequests);
  }
  if (const auto text = arguments.one("--max-wait")) {
    if (settings.batch == 1)
      throw Error(Fault::input, "--max-wait needs batches", "Add --batch with the largest, or leave it out.");
    if (*text != "0" && *text != "0ms" && *text != "0s") plan.max_wait = read_duration("--max-wait", *text);
  }
  return plan;
}

struct Planned {
  runner::Job job;
  std::size_t replicas = 1;
};

std::vector<Planned> plan_capacity_cases(const Arguments& arguments) {
  auto single = arguments;
  single.values.erase("--threads");
  if (const auto text = arguments.one("--batch")) read_number("--batch", *text, std::size_t{1}, kLargestBatch);
  const auto common = runner::make_job(read_settings(single));
  auto counts = read_list(arguments, "--replicas", std::size_t{1}, kMostReplicas);
  if (counts.empty()) counts = {1};
  for (const std::string flag : {"--replicas", "--batch", "--threads"}) {
    const bool ours_to_set = flag == "--threads" && !common.settings.serve && !common.settings.url;
    if (!backends::is_served(common.settings) || !arguments.has(flag) || ours_to_set) continue;
    throw Error(Fault::input, flag + " means nothing to the capacity of a server",
                "Leave it out. The server's own flags say how it takes many requests at once.");
  }
  const auto given = read_list(arguments, "--threads", 1, settings::option_named("threads").most);
  std::vector<Planned> cases;
  for (const auto replicas : counts) {
    const int share = std::max(system::this_machine().cores / static_cast<int>(replicas), 1);
    for (const int threads : given.empty() ? std::vector{share} : given) {
      auto& job = cases.emplace_back(Planned{common, replicas}).job;
      job.settings.threads = threads;
      if (!backends::is_served(job.settings)) job.id += fmt::format(" replicas={}", replicas);
      if (!given.empty()) job.id += fmt::format(" threads={}", threads);
    }
  }
  return cases;
}

Outcome capacity_outcome(const record::CapacityRun& run, suite::ResultsFolder& folder, const Arguments& arguments) {
  Outcome outcome{.figures = report::capacity_view(run)};
  for (const auto& capacity_case : run.cases) {
    if (capacity_case.result.failure) outcome.code = Exit::case_failed;
    if (!never_ended(capacity_case.result)) append(outcome.troubles, report::failure_view(capacity_case.result));
  }
  outcome.save = [&]() -> report::Document {
    metrics::write_run(run, folder.files().claim(record::kFileName));
    // From the file, so that the reports hold nothing that it doesn't, such as a credential.
    report::write_reports(std::get<record::CapacityRun>(record::read_either(folder.path())), folder.path(),
                          report_options(folder));
    return {report::Paragraph{"\nWrote " + (folder.shown() / "{run.json,report.html,report.xlsx}").string()}};
  };
  if (arguments.has("--json")) outcome.print = [&] { metrics::stream_run(run, print); };
  return outcome;
}

Exit run_capacity(const Arguments& arguments) {
  const auto cases = plan_capacity_cases(arguments);
  const auto& settings = cases.front().job.settings;
  const auto plan = read_capacity_plan(arguments, settings);
  require_model(settings);
  suite::ResultsFolder folder(arguments.one("--out"), subject(settings));
  if (has_slurm_job(folder)) discard_slurm_job(folder);
  folder.check_room({});
  folder.replace_earlier();

  record::CapacityRun measured{origin_of(arguments)};
  bool any_measured = false;
  for (const auto& planned : cases) {
    try {
      // So that a kill loses no finished split.
      if (any_measured) metrics::write_run(measured, folder.files().claim(record::kFileName));
    } catch (const Error&) {
      std::ignore = finish(capacity_outcome(measured, folder, arguments));
      throw;
    }
    const auto name = analysis::capacity_case_name(planned.replicas, planned.job.settings);
    auto observer = console_observer();
    observer.activity = [&](const std::string& activity) { show_activity(fmt::format("{}: {}", name, activity)); };
    observer.measuring = [&] { folder.begin(); };
    const bool too_late = interrupted();
    auto& capacity_case = measured.cases.emplace_back(run_capacity_case(planned.job, planned.replicas, plan, observer));
    if (too_late) capacity_case.result.status = record::Status::not_run;
    any_measured = any_measured || suite::was_measured(capacity_case.result);
    if (any_measured) folder.begin();
  }
  folder.require_begun(std::span(&measured.cases.front().result, 1));
  return finish(capacity_outcome(measured, folder, arguments));
}

}  // namespace

Command capacity_command() {
  const auto flags =
      setting_flags(settings::Use::capacity,
                    {{"--slo", "[FIGURE:]pN=LIMIT",
                      "The objective: p95=200ms asks that 95% of requests take at most 200 ms, and "
                      "first_token:p95=500ms does so for the first token; may repeat",
                      Times::at_least_once},
                     {"--replicas", "N,...", "How many copies of the model to run (default 1)", Times::any},
                     {"--threads", "N,...", "The threads of each copy (default: its share of the cores)", Times::any},
                     {"--batch", "N", "The most requests in one call (default 1)"},
                     {"--max-wait", "DURATION", "How long a request waits for its batch to fill (default 0)"},
                     {"--rate", "N,...", "Requests a second to try, in place of the search", Times::any},
                     {"--duration", "DURATION", "How long each rate is tried (default 8s)"},
                     {"--min-requests", "N",
                      "The fewest requests at each rate, however long that takes (default 200 for p95, 1000 for p99)"},
                     {"--seed", "N", "The seed of the requests' random times and inputs (default 1)"}});
  return {"capacity", "Find how many requests a second a model or server can take", output_flags(flags), run_capacity};
}

}  // namespace wisdom::cli
