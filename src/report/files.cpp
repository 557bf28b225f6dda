#include "wisdom/report/files.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "capacity/sizing.hpp"
#include "html/pages.hpp"
#include "sheets/tables.hpp"
#include "wisdom/core/threads.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/report/capacity.hpp"

namespace wisdom::report {
namespace {

/// For a survey, a trend or a sizing.
void write_formats(const auto& content, const fs::path& folder, const std::set<Format>& formats) {
  if (formats.contains(Format::html)) write_file(folder / "report.html", to_html(page_of(content)));
  if (formats.contains(Format::markdown)) write_file(folder / "report.md", markdown_of(content));
  if (!formats.contains(Format::xlsx) && !formats.contains(Format::csv)) return;
  auto book = book_of(content);
  if (formats.contains(Format::csv)) {
    for (const auto& sheet : book.sheets)
      write_file(folder / fmt::format("report-{}.csv", lower(sheet.name)), to_csv(sheet));
  }
  if (formats.contains(Format::xlsx)) write_workbook(std::move(book), folder / "report.xlsx");
}

void write_model(const Survey& whole, const record::ModelCases& model, const fs::path& folder,
                 const std::set<Format>& formats) {
  record::Run part{whole.run->origin};
  part.cases.reserve(model.cases.size());
  for (const auto* result : model.cases) part.cases.push_back(*result);
  make_folder(folder);
  write_run(part, folder / record::kFileName);
  write_formats(survey_part(whole, model.cases, part), folder, formats);
}

}  // namespace

void write_reports(const record::Run& run, const fs::path& folder, const ReportOptions& options) {
  const auto survey = survey_run(run, options.baseline);
  const auto models = by_model(run);
  auto own_formats = options.formats;
  std::erase_if(own_formats, [](Format format) { return format != Format::html && format != Format::xlsx; });
  if (models.size() == 1 || own_formats.empty()) {
    options.before_each();
    write_formats(survey, folder, options.formats);
    return;
  }
  make_folder(folder / "models");
  in_parallel(models.size() + 1, [&](std::size_t at) {
    options.before_each();
    if (at == 0) {
      write_formats(survey, folder, options.formats);
    } else {
      write_model(survey, models[at - 1], folder / "models" / models[at - 1].folder, own_formats);
    }
  });
}

void write_trend(std::span<const record::Run> runs, const fs::path& folder, const std::set<Format>& formats) {
  write_formats(make_trend(runs), folder, formats);
}

std::string report_text(std::span<const record::Run> runs, Format format, const record::Run* baseline) {
  const auto text_of = [&](const auto& content) {
    return format == Format::csv ? to_csv(cases_sheet(content)) : markdown_of(content);
  };
  return runs.size() == 1 ? text_of(survey_run(runs.front(), baseline)) : text_of(make_trend(runs));
}

void write_reports(const record::CapacityRun& run, const fs::path& folder, const std::set<Format>& formats) {
  write_formats(size_up(run), folder, formats);
}

std::string report_text(const record::CapacityRun& run, Format format) {
  const auto sizing = size_up(run);
  return format == Format::csv ? to_csv(trials_sheet(sizing)) : markdown_of(sizing);
}

}  // namespace wisdom::report
