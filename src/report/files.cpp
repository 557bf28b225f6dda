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

/// For a run, a trend or a capacity test.
void write_formats(const auto& content, const fs::path& folder, const std::set<Format>& formats) {
  if (formats.contains(Format::html)) write_file(folder / "report.html", to_html(page_of(content)));
  if (formats.contains(Format::markdown)) write_file(folder / "report.md", to_markdown(document_of(content)));
  if (!formats.contains(Format::xlsx) && !formats.contains(Format::csv)) return;
  auto book = workbook_of(content);
  if (formats.contains(Format::csv)) {
    for (const auto& sheet : book.sheets)
      write_file(folder / fmt::format("report-{}.csv", lower(sheet.name)), to_csv(sheet));
  }
  if (formats.contains(Format::xlsx)) write_workbook(std::move(book), folder / "report.xlsx");
}

void write_model(const AnalyzedRun& whole, const record::ModelCases& model, const fs::path& folder,
                 const std::set<Format>& formats) {
  record::Run part{whole.run->origin};
  part.cases.reserve(model.cases.size());
  for (const auto* result : model.cases) part.cases.push_back(*result);
  make_folder(folder);
  metrics::write_run(part, folder / record::kFileName);
  write_formats(part_of(whole, model.cases, part), folder, formats);
}

}  // namespace

void write_reports(const record::Run& run, const fs::path& folder, const ReportOptions& options) {
  const auto analyzed = analyze(run, options.baseline);
  const auto models = by_model(run);
  auto own_formats = options.formats;
  std::erase_if(own_formats, [](Format format) { return format != Format::html && format != Format::xlsx; });
  if (models.size() == 1 || own_formats.empty()) {
    options.before_each();
    write_formats(analyzed, folder, options.formats);
    return;
  }
  make_folder(folder / "models");
  in_parallel(models.size() + 1, [&](std::size_t at) {
    options.before_each();
    if (at == 0) {
      write_formats(analyzed, folder, options.formats);
    } else {
      write_model(analyzed, models[at - 1], folder / "models" / models[at - 1].folder, own_formats);
    }
  });
}

void write_trend(std::span<const record::Run> runs, const fs::path& folder, const std::set<Format>& formats) {
  write_formats(make_trend(runs), folder, formats);
}

std::string report_text(std::span<const record::Run> runs, Format format, const record::Run* baseline) {
  const auto text_of = [&](const auto& content) {
    return format == Format::csv ? to_csv(cases_table(content)) : to_markdown(document_of(content));
  };
  return runs.size() == 1 ? text_of(analyze(runs.front(), baseline)) : text_of(make_trend(runs));
}

void write_reports(const record::CapacityRun& run, const fs::path& folder, const std::set<Format>& formats) {
  write_formats(analyze(run), folder, formats);
}

std::string report_text(const record::CapacityRun& run, Format format) {
  const auto analyzed = analyze(run);
  return format == Format::csv ? to_csv(trials_table(analyzed)) : to_markdown(document_of(analyzed));
}

std::string comparison_page(const compare::Comparison& comparison) { return to_html(page_of(comparison)); }

}  // namespace wisdom::report
