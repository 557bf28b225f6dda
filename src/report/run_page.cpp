#include "wisdom/report/case_view.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/provenance.hpp"

namespace wisdom::report {

std::string run_page(const record::Run& run) {
  constexpr std::size_t kMostSentences = 1000;
  Document document;
  for (const auto& result : run.cases) {
    append(document, case_view(result, kMostSentences));
    append(document, failure_view(result));
    Table facts{.columns = {{"Measured with"}, {}}};
    for (const auto& [name, value] : provenance(result)) facts.rows.push_back({{name, value}});
    document.emplace_back(std::move(facts));
  }
  return to_html(document, "wisdom-bench " + run.origin.started);
}

}  // namespace wisdom::report
