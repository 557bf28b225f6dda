#include "wisdom/report/files.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "render/csv.hpp"
#include "render/html.hpp"
#include "render/xlsx.hpp"
#include "views/capacity.hpp"
#include "views/markdown_views.hpp"
#include "views/pages.hpp"
#include "views/tables.hpp"
#include "views/workbooks.hpp"
#include "wisdom/core/threads.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/report/render/markdown.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

/// Of a file within the folder, with its own folder made.
fs::path place_of(const fs::path& name, const fs::path& folder, const ReportOptions& options) {
  options.claim(name);
  make_folder(folder / name.parent_path());
  return folder / name;
}

/// For a run, a trend or a capacity test, into the folder's `part`.
void write_formats(const auto& content, const fs::path& folder, const ReportOptions& options,
                   const fs::path& part = {}) {
  const auto& formats = options.formats;
  const auto place = [&](const std::string& name) { return place_of(part / name, folder, options); };
  if (formats.contains(Format::html)) write_file(place("report.html"), to_html(page_of(content)));
  if (formats.contains(Format::markdown)) write_file(place("report.md"), to_markdown(document_of(content)));
  if (!formats.contains(Format::xlsx) && !formats.contains(Format::csv)) return;
  auto book = workbook_of(content);
  if (formats.contains(Format::csv)) {
    for (const auto& sheet : book.sheets)
      write_file(place(fmt::format("report-{}.csv", lower(sheet.name))), to_csv(sheet));
  }
  if (formats.contains(Format::xlsx)) write_workbook(std::move(book), place("report.xlsx"));
}

void write_model(const AnalyzedRun& whole, const record::ModelCases& model, const fs::path& folder,
                 const ReportOptions& options) {
  record::Run part{whole.run->origin};
  part.cases.reserve(model.cases.size());
  for (const auto* result : model.cases) part.cases.push_back(*result);
  const auto own = fs::path("models") / model.folder;
  metrics::write_run(part, place_of(own / record::kFileName, folder, options));
  write_formats(part_of(whole, model.cases, part), folder, options, own);
}

}  // namespace

void write_reports(const record::Run& run, const fs::path& folder, const ReportOptions& options) {
  const auto analyzed = analyze(run, options.baseline);
  const auto models = by_model(run);
  auto own = options;
  std::erase_if(own.formats, [](Format format) { return format != Format::html && format != Format::xlsx; });
  in_parallel(models.size() == 1 || own.formats.empty() ? 1 : models.size() + 1, [&](std::size_t at) {
    options.before_each();
    if (at == 0) {
      write_formats(analyzed, folder, options);
    } else {
      write_model(analyzed, models[at - 1], folder, own);
    }
  });
}

void write_trend(std::span<const record::Run> runs, const fs::path& folder, const ReportOptions& options) {
  write_formats(make_trend(runs), folder, options);
}

std::string report_text(std::span<const record::Run> runs, Format format, const record::Run* baseline) {
  const auto text_of = [&](const auto& content) {
    return format == Format::csv ? to_csv(cases_table(content)) : to_markdown(document_of(content));
  };
  return runs.size() == 1 ? text_of(analyze(runs.front(), baseline)) : text_of(make_trend(runs));
}

void write_reports(const record::CapacityRun& run, const fs::path& folder, const ReportOptions& options) {
  write_formats(analyze(run), folder, options);
}

std::string report_text(const record::CapacityRun& run, Format format) {
  const auto analyzed = analyze(run);
  return format == Format::csv ? to_csv(trials_table(analyzed)) : to_markdown(document_of(analyzed));
}

std::string comparison_page(const compare::Comparison& comparison) { return to_html(page_of(comparison)); }

}  // namespace wisdom::report
