#include "wisdom/analysis/profile.hpp"

#include <algorithm>
#include <functional>

#include "wisdom/analysis/names.hpp"

namespace wisdom::analysis {

using record::Phase;
using record::Profile;
using record::SelfTimes;

std::vector<std::pair<std::string, const Phase*>> stages_of(const Profile& profile) {
  std::vector<std::pair<std::string, const Phase*>> stages;
  for (const auto name : protocol::kStageNames) {
    const auto found = profile.stages.find(std::string(name));
    if (found != profile.stages.end()) stages.emplace_back(spaced(name), &found->second);
  }
  return stages;
}

double total_ns(const Profile& profile) {
  double total = 0;
  for (const auto& [name, phase] : stages_of(profile)) total += static_cast<double>(phase->time.count());
  return total;
}

std::vector<StageTime> heaviest_of_load(const Profile& profile, SelfTimes Phase::* list) {
  std::vector<StageTime> all;
  for (const auto& [name, phase] : stages_of(profile)) {
    for (const auto& entry : phase->*list) {
      if (entry.time >= kShortestSampled && phase->time > Duration()) all.push_back({name, phase->time, entry});
    }
  }
  std::ranges::stable_sort(all, std::greater(), [](const StageTime& one) { return one.entry.time; });
  return all;
}

ProfilingOverhead profiling_overhead(const Profile& profile, const metrics::Summary& summary) {
  double timed = 0;
  for (const auto& [stage, estimate] : summary.stages) timed += stage == protocol::Stage::resolve ? 0 : estimate.median;
  ProfilingOverhead overhead;
  if (profile.stages.contains("first_inference") && timed > 0) overhead.first_answer = total_ns(profile) / timed;
  if (const auto& inference = profile.inference; inference && inference->unprofiled > Duration()) {
    overhead.call =
        static_cast<double>(inference->phase.time.count()) / static_cast<double>(inference->unprofiled->count());
  }
  return overhead;
}

}  // namespace wisdom::analysis
