#include "wisdom/report/files.hpp"

#include "wisdom/record/file.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::report {

void write_reports(const record::Run& run, const fs::path& folder) {
  write_file(folder / "report.html", run_page(run));
  write_workbook(run, folder / "report.xlsx");
  const auto models = by_model(run);
  if (models.size() == 1) return;
  for (const auto& model : models) {
    record::Run part{run.origin};
    for (const auto* result : model.cases) part.cases.push_back(*result);
    const auto own_folder = folder / "models" / model.folder;
    make_folder(own_folder);
    write_run(part, own_folder / record::kFileName);
    write_reports(part, own_folder);
  }
}

}  // namespace wisdom::report
