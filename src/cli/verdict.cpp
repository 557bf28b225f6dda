#include "verdict.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "console.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/suggestion.hpp"
#include "wisdom/report/exports.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/render/markdown.hpp"
#include "wisdom/report/views/comparison_view.hpp"

namespace wisdom::cli {
namespace {

using compare::Comparison;
using compare::Verdict;

/// A comment on a pull request holds 65,536 characters.
constexpr std::size_t kCasesInMarkdown = 30;

struct VerdictFormat {
  std::string_view name, file;
  std::string (*render)(const Comparison& comparison, bool strict);
};

constexpr auto kVerdictFormats = std::to_array<VerdictFormat>({
    {"json", "comparison.json", [](const Comparison& comparison, bool) { return dump_json(comparison, 2) + '\n'; }},
    {"markdown", "comparison.md",
     [](const Comparison& comparison, bool) {
       auto document = report::comparison_view(comparison, kCasesInMarkdown);
       append(document, report::comparison_warnings(comparison, kCasesInMarkdown));
       return to_markdown(document);
     }},
    {"junit", "comparison.xml", report::to_junit},
    {"html", "comparison.html", [](const Comparison& comparison, bool) { return report::comparison_page(comparison); }},
});

/// Null for text.
const VerdictFormat* chosen_format(const Arguments& arguments) {
  const auto name = format_name(arguments, {"text", "json", "markdown", "junit", "html"});
  return name == "text" ? nullptr : std::ranges::find(kVerdictFormats, name, &VerdictFormat::name);
}

Exit exit_for(const compare::CaseComparison& comparison, bool strict) {
  if (comparison.verdict == Verdict::regression) return Exit::regression;
  if (comparison.verdict == Verdict::not_comparable) return Exit::not_comparable;
  if (comparison.failed) return Exit::case_failed;
  return comparison.verdict == Verdict::inconclusive && strict ? Exit::inconclusive : Exit::ok;
}

}  // namespace

std::string format_name(const Arguments& arguments, std::initializer_list<std::string_view> names) {
  auto name = arguments.one("--format").value_or(arguments.has("--json") ? "json" : "text");
  if (arguments.has("--json") && name != "json")
    throw Error(Fault::input, "--json and --format both choose the output", "Leave one out.");
  if (std::ranges::count(names, name) > 0) return name;
  throw bad_value("--format", name, choose_from(name, names));
}

std::vector<std::string_view> figure_keys() {
  std::vector<std::string_view> keys;
  for (const auto* metric : metrics::gated_metrics()) keys.push_back(metric->key);
  return keys;
}

std::vector<Flag> rule_flags(std::vector<Flag> more) {
  more.push_back({.name = "--threshold",
                  .placeholder = "[FIGURE=]N%",
                  .help = "How much worse is a regression (default latency=5%, load=15%, memory=5%); name another "
                          "figure, as in p95=10%, to judge it too; may repeat",
                  .times = Times::any,
                  .group = group::kVerdict,
                  .keys = figure_keys()});
  more.push_back({.name = "--min-agreement",
                  .placeholder = "X",
                  .help = "How alike the answers must be, even from other weights, as in 0.99: their cosine, share of "
                          "equal answers or rank correlation",
                  .group = group::kVerdict});
  more.push_back({.name = "--strict", .help = "Exit with 5 if the verdict is inconclusive", .group = group::kVerdict});
  return more;
}

Flag accept_flag() {
  return {.name = "--accept",
          .placeholder = "WHAT",
          .help = "Compare although the runs differ in this (may repeat)",
          .times = Times::any,
          .group = group::kVerdict,
          .choices = {"inputs", "hardware", "device", "threads", "batch", "cache", "idle"}};
}

std::vector<Flag> verdict_flags(std::vector<Flag> more) {
  auto flags = rule_flags(std::move(more));
  flags.insert(flags.end(), {format_flag({"text", "json", "markdown", "junit", "html"}), json_flag()});
  return flags;
}

compare::Rules read_rules(const Arguments& arguments) {
  compare::Rules rules{arguments.all("--threshold"), arguments.all("--budget"), arguments.all("--accept")};
  if (const auto text = arguments.one("--min-agreement")) rules.min_agreement = compare::parse_min_agreement(*text);
  check(rules);
  chosen_format(arguments);
  return rules;
}

Outcome outcome_of(const Comparison& comparison, const Arguments& arguments, suite::ResultsFolder* folder) {
  const bool strict = arguments.has("--strict");
  Outcome outcome{.figures_alone = true};
  if (const auto* format = chosen_format(arguments)) {
    outcome.print = [&comparison, format, strict] { print(format->render(comparison, strict)); };
  } else {
    outcome.figures = report::comparison_view(comparison, kVerdictsOnScreen);
  }
  if (folder != nullptr) {
    outcome.save = [&comparison, folder, strict]() -> report::Document {
      for (const auto& format : kVerdictFormats)
        write_file(folder->files().claim(format.file), format.render(comparison, strict));
      return {
          report::Paragraph{fmt::format("\nWrote {}", (folder->shown() / "comparison.{html,md,xml,json}").string())}};
    };
  }
  for (const auto& one : comparison.cases) outcome.code = worse(outcome.code, exit_for(one, strict));
  return outcome;
}

void check_room_for_comparison(suite::ResultsFolder& folder) {
  for (const auto& format : kVerdictFormats) folder.files().check(format.file);
}

void remove_comparison(suite::ResultsFolder& folder) {
  folder.files().remove([](const fs::path& name) { return name.stem() == "comparison"; });
}

}  // namespace wisdom::cli
