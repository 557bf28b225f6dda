#include "wisdom/report/views/capacity_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/capacity.hpp"
#include "views/phrases.hpp"

namespace wisdom::report {

using namespace analysis;

Document document_of(const AnalyzedCapacity& analyzed) {
  Document document{Heading{fmt::format("{}", fmt::join(headline_parts(analyzed), " · "))}};
  for (const auto& line : conclusions(analyzed)) {
    auto* before = std::get_if<Paragraph>(&document.back());
    if (before != nullptr && before->tone == line.tone) {
      before->text.append("\n").append(line.text);
    } else {
      document.emplace_back(line);
    }
  }
  document.emplace_back(brief_splits(analyzed));
  for (const auto& one : analyzed.cases) {
    if (one.summary.trials.empty()) continue;
    auto table = brief_trials(one);
    table.columns.front().name = one.name;
    document.emplace_back(std::move(table));
  }
  return document;
}

Document capacity_view(const record::CapacityRun& run) { return document_of(analyze(run)); }

}  // namespace wisdom::report
