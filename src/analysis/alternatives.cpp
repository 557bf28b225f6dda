#include "wisdom/analysis/alternatives.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "wisdom/analysis/winners.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::analysis {
namespace {

using record::Case;

std::pair<std::string, int> processor_of(const Case& result) {
  const auto machine = result.machine.value_or(record::Machine{});
  return {machine.cpu, machine.cores};
}

bool is_gguf(const Case& result) { return backends::named(result.settings.backend).can(backends::Capability::gguf); }

/// A GGUF file counts as the run's first model of its task and size. Converting may leave out a small head.
std::string model_behind(const Case& result, const record::Run& run) {
  constexpr double kTolerance = 0.02;
  const auto& info = result.model.info;
  const auto is_alike = [&](const Case& other) {
    const auto& size = other.model.info.parameters;
    return size && info.parameters && other.model.info.task == info.task &&
           std::abs(static_cast<double>(*size) / static_cast<double>(*info.parameters) - 1) < kTolerance;
  };
  auto found = std::ranges::find_if(run.cases, [&](const Case& other) { return !is_gguf(other) && is_alike(other); });
  if (found == run.cases.end()) found = std::ranges::find_if(run.cases, is_alike);
  return subject((found != run.cases.end() ? *found : result).settings);
}

const Case* reference_for(const Case& result, const std::vector<const Case*>& peers) {
  const Case* first = nullptr;
  for (const auto* peer : peers) {
    if (peer->settings.precision != "fp32" || is_gguf(*peer)) continue;
    if (result.settings.precision != "fp32" && peer->settings.backend == result.settings.backend) return peer;
    if (first == nullptr) first = peer;
  }
  return first != nullptr ? first : peers.front();
}

}  // namespace

std::vector<Alternative> find_alternatives(const AnalyzedRun& analyzed) {
  const auto& run = *analyzed.run;
  const auto key_of = [&](const Case& result) {
    auto workload = workload_of(result.settings);
    std::erase_if(workload, [](const auto& one) {
      return settings::option_named(one.first).has(settings::Trait::implementation);
    });
    if (is_gguf(result)) workload["model"] = model_behind(result, run);
    return workload;
  };
  std::map<settings::SettingTexts, std::vector<const Case*>> peers;
  for (const auto& result : run.cases) {
    if (!result.failure) peers[key_of(result)].push_back(&result);
  }
  std::vector<Alternative> alternatives;
  for (const auto& result : run.cases) {
    const auto* reference = result.failure ? &result : reference_for(result, peers[key_of(result)]);
    if (reference == &result) continue;
    auto& alternative =
        alternatives.emplace_back(Alternative{&result, reference, {}, quality::agreement(*reference, result)});
    if (processor_of(result) == processor_of(*reference))
      alternative.speed_up = speed_up(analyzed.entry_of(&result), analyzed.entry_of(reference));
  }
  return alternatives;
}

std::string measure_text(const quality::Agreement& agreement) {
  if (agreement.missing == agreement.compared) return "";
  // Rounded down, so that what falls short of a bound never reads as meeting it.
  const auto six_digits = [](double value) { return fmt::format("{:.6f}", std::floor(value * 1e6) / 1e6); };
  if (agreement.least_cosine) return "least cosine " + six_digits(*agreement.least_cosine);
  if (agreement.single_scores)
    return agreement.compared > 1 ? "rank correlation " + six_digits(*agreement.rank_correlation) : "one score";
  return fmt::format("same {} for {:.0f}%", agreement.same_start_share ? "text" : "top answer",
                     std::floor(100 * agreement.same_top_share.value_or(0)));
}

std::string describe(const quality::Agreement& agreement) {
  if (agreement.compared == 0) return "not compared";
  if (agreement.missing == agreement.compared) return "not compared: it gives no answers";
  auto detail = measure_text(agreement);
  if (agreement.single_scores && agreement.differing > 0)
    detail += "; " + counted(agreement.differing, "score") + " moved";
  if (agreement.stretched > 0) detail += fmt::format("; {} of another norm", counted(agreement.stretched, "vector"));
  if (agreement.missing > 0) detail += fmt::format("; {} missing", agreement.missing);
  if (agreement.same_start_share && agreement.differing > 0)
    detail += fmt::format("; on average the first {:.0f}% is the same", std::floor(100 * *agreement.same_start_share));
  return fmt::format("{} ({})", agreement.differing == 0 ? "agree" : "differ", detail);
}

}  // namespace wisdom::analysis
