#include "wisdom/metrics/pairs.hpp"

#include <algorithm>
#include <cmath>

#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {

stats::Values log_ratios(const Metric& metric, const record::Case& before, const record::Case& after) {
  stats::Values ratios;
  for (std::size_t pair = 0; pair < std::min(before.processes.size(), after.processes.size()); ++pair) {
    const auto earlier = metric.of_process(before, pair);
    const auto later = metric.of_process(after, pair);
    if (!earlier || !later) continue;
    const auto both = metric.logs({*earlier, *later});
    ratios.push_back(both[1] - both[0]);
  }
  return ratios;
}

stats::Values call_by_call(const record::Sentence& before, const record::Sentence& after, Passes passes) {
  if (before.samples.size() != after.samples.size()) return {};
  stats::Values medians;
  for (std::size_t pair = 0; pair < after.samples.size(); ++pair) {
    const auto count = after.samples[pair].size();
    if (count != before.samples[pair].size()) return {};
    stats::Values ratios;
    const auto end = passes == Passes::first_half ? count / 2 : count;
    for (auto pass = passes == Passes::second_half ? count / 2 : 0; pass < end; ++pass)
      ratios.push_back(std::log(in_ns(after.samples[pair][pass]) / in_ns(before.samples[pair][pass])));
    if (ratios.empty()) return {};
    medians.push_back(stats::median(std::move(ratios)));
  }
  return medians;
}

stats::Values call_by_call(const record::Case& before, const record::Case& after, Passes passes) {
  const auto inputs = after.sentences.size();
  if (inputs != before.sentences.size()) return {};
  stats::Values means(after.processes.size());
  for (std::size_t input = 0; input < inputs; ++input) {
    const auto ratios = call_by_call(before.sentences[input], after.sentences[input], passes);
    if (ratios.size() != means.size()) return {};
    for (std::size_t pair = 0; pair < means.size(); ++pair) means[pair] += ratios[pair] / static_cast<double>(inputs);
  }
  return means;
}

stats::Values closest_log_ratios(const Metric& metric, const record::Case& before, const record::Case& after) {
  auto ratios = &metric == &kLatency ? call_by_call(before, after) : stats::Values();
  return ratios.empty() ? log_ratios(metric, before, after) : ratios;
}

}  // namespace wisdom::metrics
