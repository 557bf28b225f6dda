#include "wisdom/analysis/capacity.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"

namespace wisdom::analysis {

std::string capacity_case_name(std::size_t replicas, const Settings& settings) {
  const auto threads = counted(static_cast<std::size_t>(settings.threads.value_or(1)), "thread");
  if (!backends::is_served(settings)) return fmt::format("{} × {}", counted(replicas, "worker"), threads);
  return settings.serve || settings.url ? "the server" : "llama-server, " + threads;
}

AnalyzedCapacity analyze(const record::CapacityRun& run) {
  AnalyzedCapacity analyzed{&run, run.cases.front().capacity.objective};
  analyzed.cases.reserve(run.cases.size());
  for (const auto& capacity_case : run.cases) {
    analyzed.cases.push_back({&capacity_case,
                              capacity_case_name(capacity_case.capacity.replicas.size(), capacity_case.result.settings),
                              metrics::summarize(capacity_case)});
  }
  return analyzed;
}

std::optional<BestCapacityCase> best_case(const AnalyzedCapacity& analyzed) {
  std::vector<const AnalyzedCapacityCase*> ranked;
  for (const auto& one : analyzed.cases) {
    if (!one.capacity_case->result.failure && one.summary.held && !one.summary.idle_miss) ranked.push_back(&one);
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
