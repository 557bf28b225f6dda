#include <algorithm>
#include <array>
#include <fstream>
#include <ranges>

#include <fmt/format.h>

#include "command.hpp"
#include "console.hpp"
#include "wisdom/analysis/names.hpp"
#include "wisdom/core/suggestion.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/exports.hpp"

namespace wisdom::cli {
namespace {

struct ExportFormat {
  std::string_view name;
  std::string (*write)(const record::Run& run);
};

/// The first is the default.
constexpr std::array kExportFormats{ExportFormat{"gbench", report::to_gbench},
                                    ExportFormat{"gbench-medians", report::to_gbench_medians},
                                    ExportFormat{"csv", report::to_csv}};

std::vector<std::string_view> export_format_names() {
  const auto names = kExportFormats | std::views::transform(&ExportFormat::name);
  return {names.begin(), names.end()};
}

ExportFormat choose_format(const std::optional<std::string>& name) {
  if (!name) return kExportFormats.front();
  for (const auto& format : kExportFormats) {
    if (format.name == *name) return format;
  }
  throw bad_value("--format", *name, choose_from(*name, export_format_names()));
}

/// Writing replaces the target, which would destroy a device or the record itself.
fs::path checked_target(const fs::path& out, const fs::path& source) {
  const auto what = "cannot write " + out.string();
  if (out.empty() || (fs::exists(out) && !fs::is_regular_file(out))) {
    throw Error(Fault::input, what, "it is not a file", "Name a file, or leave out --out to print on stdout.");
  }
  if (fs::exists(out) && fs::equivalent(out, fs::is_directory(source) ? source / record::kFileName : source)) {
    throw Error(Fault::input, what, "it is the record that is being exported", "Name another file.");
  }
  constexpr std::string_view kRecordStart = R"({"format":)";
  std::string start(kRecordStart.size(), ' ');
  std::ifstream(out).read(start.data(), std::ssize(start));
  if (start == kRecordStart) throw Error(Fault::input, what, "it is a record of wisdom-bench", "Name another file.");
  return fs::weakly_canonical(fs::absolute(out));
}

Exit export_run(const Arguments& arguments) {
  const auto format = choose_format(arguments.one("--format"));
  const fs::path source = arguments.all("RUN").front();
  const auto run = record::read_run(source);
  if (const auto out = arguments.one("--out")) {
    const auto target = checked_target(*out, source);
    make_folder(target.parent_path());
    write_file(target, format.write(run));
  } else {
    print(format.write(run));
  }
  auto code = Exit::ok;
  for (const auto& result : run.cases) {
    if (result.status == record::Status::ok) continue;
    tell({report::Paragraph{fmt::format("{} has no figures: {}", result.id, analysis::outcome(result)),
                            report::Tone::bad}});
    code = Exit::case_failed;
  }
  return code;
}

}  // namespace

Command export_command() {
  return {"export",
          "Write a run as Google Benchmark's JSON or as CSV",
          {{"RUN", "RUN", "A run.json, or its folder", Times::once},
           {.name = "--format",
            .placeholder = "NAME",
            .help = "The form to write (default gbench)",
            .choices = export_format_names()},
           {"--out", "FILE", "Where it goes (default stdout)"}},
          export_run};
}

}  // namespace wisdom::cli
