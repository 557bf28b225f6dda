#include "wisdom/analysis/capacity.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace wisdom::analysis {

std::string capacity_case_name(std::size_t replicas, int threads) {
  return fmt::format("{} × {}", counted(replicas, "worker"), counted(static_cast<std::size_t>(threads), "thread"));
}

AnalyzedCapacity analyze(const record::CapacityRun& run) {
  AnalyzedCapacity analyzed{&run, run.cases.front().capacity.objective};
  analyzed.cases.reserve(run.cases.size());
  for (const auto& capacity_case : run.cases) {
    analyzed.cases.push_back(
        {&capacity_case,
         capacity_case_name(capacity_case.capacity.replicas.size(), capacity_case.result.settings.threads.value_or(1)),
         metrics::summarize(capacity_case)});
  }
  return analyzed;
}

bool idle_misses(const AnalyzedCapacityCase& one) {
  return one.summary.idle_latency > static_cast<double>(one.capacity_case->capacity.objective.limit.count());
}

std::optional<BestCapacityCase> best_case(const AnalyzedCapacity& analyzed) {
  std::vector<const AnalyzedCapacityCase*> ranked;
  for (const auto& one : analyzed.cases) {
    if (!one.capacity_case->result.failure && one.summary.held && !idle_misses(one)) ranked.push_back(&one);
  }
  if (analyzed.cases.size() < 2 || ranked.empty()) return std::nullopt;
  BestCapacityCase best{
      std::ranges::max(ranked, {}, [](const AnalyzedCapacityCase* one) { return one->summary.held; })};
  for (const auto* other : ranked) {
    if (other != best.capacity_case && other->summary.at_most > best.capacity_case->summary.at_least)
      best.rivals.push_back(other->name);
  }
  return best;
}

}  // namespace wisdom::analysis
