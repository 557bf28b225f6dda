#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command.hpp"
#include "console.hpp"
#include "run_outcome.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/suggestion.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/suite/results_folder.hpp"

namespace wisdom::cli {
namespace {

using report::Format;

struct NamedFormat {
  std::string_view name, files;
  Format format = Format::html;
};

constexpr auto kFormats = std::to_array<NamedFormat>({{"html", "report.html", Format::html},
                                                      {"xlsx", "report.xlsx", Format::xlsx},
                                                      {"markdown", "report.md", Format::markdown},
                                                      {"csv", "report-*.csv", Format::csv}});

std::vector<std::string_view> report_format_names() {
  std::vector<std::string_view> names;
  std::ranges::transform(kFormats, std::back_inserter(names), &NamedFormat::name);
  return names;
}

std::set<Format> read_formats(const Arguments& arguments) {
  const auto names = arguments.one("--format").value_or("html,xlsx");
  std::set<Format> formats;
  for (const auto& name : split_at_commas(names)) {
    const auto* found = std::ranges::find(kFormats, name, &NamedFormat::name);
    if (found == kFormats.end()) throw bad_value("--format", names, choose_from(name, report_format_names()));
    formats.insert(found->format);
  }
  return formats;
}

fs::path record_file(const fs::path& path) { return fs::is_directory(path) ? path / record::kFileName : path; }

/// Whether both are one file, or copies of one.
bool same_record(const fs::path& one, const fs::path& other) {
  if (!fs::is_regular_file(one) || !fs::is_regular_file(other)) return false;
  return fs::equivalent(one, other) ||
         std::ranges::equal(MappedFile(one, Fault::input).bytes(), MappedFile(other, Fault::input).bytes());
}

/// Reports must not stand beside a record that they don't show, nor replace one that is being read.
void check_folder(const fs::path& folder, const Arguments& arguments, const std::vector<record::Run>& runs) {
  const auto refusal = [&](std::string_view cause) {
    return Error(Fault::input, fmt::format("cannot write the reports to {}", folder.string()), cause,
                 "Choose another folder with --out.");
  };
  auto sources = arguments.all("RUN");
  const auto resident = folder / record::kFileName;
  if (fs::exists(resident) && (sources.size() > 1 || !same_record(resident, record_file(sources.front()))))
    throw refusal("it holds the results of another run");
  if (record::is_unfinished(folder)) throw refusal("it holds a run that never ended");

  std::set<fs::path> targets;
  if (runs.size() == 1 && by_model(runs.front()).size() > 1) {
    for (const auto& model : by_model(runs.front()))
      targets.insert(fs::weakly_canonical(folder / "models" / model.folder / record::kFileName));
  }
  if (const auto baseline = arguments.one("--baseline")) sources.push_back(*baseline);
  for (const auto& source : sources) {
    const auto file = record_file(source);
    if (!fs::is_regular_file(file)) continue;
    const auto path = fs::canonical(file);
    const bool named_as_a_report = path.filename().string().starts_with("report") && path.extension() != ".json";
    const bool in_models =
        !fs::exists(resident) && path.parent_path().parent_path() == fs::canonical(folder) / "models";
    if (targets.contains(path) || in_models || (named_as_a_report && fs::equivalent(path.parent_path(), folder)))
      throw refusal(fmt::format("that could replace the record {}", file.string()));
  }
}

/// Refuses before anything is written, and then removes the reports that an earlier call made of other runs.
void make_room(suite::ResultsFolder& folder, const std::set<Format>& formats, const std::vector<record::Run>& runs,
               const record::Origin& origin) {
  auto& files = folder.files();
  const auto models = runs.size() == 1 ? by_model(runs.front()) : std::vector<record::ModelCases>();
  for (const auto& [name, file, format] : kFormats) {
    if (!formats.contains(format) || format == Format::csv) continue;
    files.check(file);
    for (std::size_t at = 0; format != Format::markdown && models.size() > 1 && at < models.size(); ++at) {
      for (const auto own : {file, record::kFileName}) files.check(fs::path("models") / models[at].folder / own);
    }
  }
  if (fs::exists(folder.path() / record::kFileName)) return;
  auto sources = origin.command;
  sources.push_back(origin.started);
  for (const auto& run : runs) sources.push_back(run.origin.started);
  const auto purpose = "reports of " + digest(sources);
  if (files.purpose() != purpose)
    files.remove([](const fs::path& name) { return name.string().starts_with("report") || *name.begin() == "models"; });
  files.set_purpose(purpose);
}

/// Beside the record, unless there are several or it came through a pipe.
std::optional<std::string> default_folder(const std::vector<std::string>& sources) {
  const auto file = record_file(sources.front());
  if (sources.size() > 1 || !fs::is_regular_file(file)) return std::nullopt;
  return file.has_parent_path() ? file.parent_path().string() : ".";
}

Exit run_report(const Arguments& arguments) {
  const auto formats = read_formats(arguments);
  const auto sources = arguments.all("RUN");
  if (sources.size() > 1 && arguments.has("--baseline")) {
    throw Error(Fault::input, "--baseline is for one run, and several give a trend",
                "Name the baseline as one more run, or leave the others out.");
  }
  std::vector<record::Run> runs;
  runs.reserve(sources.size());
  std::optional<record::CapacityRun> capacity;
  if (sources.size() > 1 || arguments.has("--baseline")) {
    for (const auto& source : sources) {
      throw_if_interrupted();
      runs.push_back(record::read_run(source));
    }
  } else if (auto either = record::read_either(sources.front()); std::holds_alternative<record::Run>(either)) {
    runs.push_back(std::get<record::Run>(std::move(either)));
  } else {
    capacity = std::get<record::CapacityRun>(std::move(either));
  }
  std::optional<record::Run> baseline;
  if (const auto path = arguments.one("--baseline")) baseline = record::read_run(*path);
  throw_if_interrupted();
  report::ReportOptions options{baseline ? &*baseline : nullptr, formats, throw_if_interrupted};

  const auto out = arguments.one("--out");
  if (!out && (formats == std::set{Format::markdown} || formats == std::set{Format::csv})) {
    print(capacity ? report_text(*capacity, *formats.begin()) : report_text(runs, *formats.begin(), options.baseline));
    return Exit::ok;
  }
  const auto chosen = out ? out : default_folder(sources);
  const bool resident =
      chosen && runs.size() == 1 && same_record(fs::path(*chosen) / record::kFileName, record_file(sources.front()));
  suite::ResultsFolder folder(chosen, runs.size() > 1 ? "trend" : "report", resident ? runs.data() : nullptr);
  check_folder(folder.shown(), arguments, runs);
  make_room(folder, formats, runs, capacity ? capacity->origin : runs.front().origin);
  options.claim = report_options(folder).claim;
  if (capacity) {
    write_reports(*capacity, folder.path(), options);
  } else if (runs.size() > 1) {
    write_trend(runs, folder.path(), options);
  } else {
    write_reports(runs.front(), folder.path(), options);
  }
  std::vector<std::string> written;
  for (const auto& named : kFormats) {
    if (formats.contains(named.format)) written.push_back((folder.shown() / named.files).string());
  }
  show({report::Paragraph{fmt::format("Wrote {}", fmt::join(written, ", "))}});
  return Exit::ok;
}

}  // namespace

Command report_command() {
  return {"report",
          "Rebuild a stored run's reports, or show the trend of several",
          {{"RUN", "RUN...", "Each a run.json or its folder", Times::at_least_once},
           {"--out", "DIR", "Where the reports go (default: beside the record; for a trend results/trend/<time>)"},
           {"--baseline", "RUN", "Show each figure's change since that run"},
           {.name = "--format",
            .placeholder = "NAME",
            .help = "What to write (default html,xlsx; markdown or csv alone is printed, unless --out is given)",
            .choices = report_format_names(),
            .takes_list = true}},
          run_report};
}

}  // namespace wisdom::cli
