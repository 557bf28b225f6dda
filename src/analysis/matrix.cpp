#include "wisdom/analysis/matrix.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/analysis/names.hpp"
#include "wisdom/analysis/winners.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::analysis {
namespace {

using record::Case;
using record::Status;

constexpr auto kLevels =
    std::to_array<std::string_view>({"machine", "back end", "device", "precision", "batch", "threads"});
constexpr std::size_t kBackendLevel = 1;
constexpr std::size_t kFirstNumericLevel = 4;
constexpr std::size_t kMostNamed = 6;

/// An empty value is unknown.
using Heads = std::array<std::string, kLevels.size()>;

struct Placed {
  const AnalyzedCase* entry = nullptr;
  std::string group, model, variant;
  Heads heads;
};

/// Settings that only say how a back end gets at the model. Where each back end has one value, they part no rows.
std::vector<std::string> implied_by_backend(const record::ModelCases& model) {
  std::vector<std::string> names;
  for (const auto& option : settings::options()) {
    if (option.has(settings::Trait::backend_detail)) names.emplace_back(option.name);
  }
  std::map<std::pair<std::string, std::string>, std::string> values;  // By back end and name.
  for (const auto* result : model.cases) {
    auto workload = workload_of(result->settings);
    std::erase_if(names, [&](const std::string& name) {
      return values.try_emplace({result->settings.backend, name}, workload[name]).first->second != workload[name];
    });
  }
  return names;
}

/// The model's other workload settings, as far as they differ between its cases.
std::vector<std::string> variants_of(const record::ModelCases& model) {
  std::vector<settings::SettingTexts> workloads;
  std::map<std::pair<std::string, std::string>, std::size_t> uses;
  const auto implied = implied_by_backend(model);
  for (const auto* result : model.cases) {
    auto& workload = workloads.emplace_back(workload_of(result->settings));
    for (const auto& name : implied) workload.erase(name);
    for (const char* name : {"model", "backend", "worker", "device", "precision", "batch", "threads"})
      workload.erase(name);
    for (const auto& setting : workload) ++uses[setting];
  }
  std::vector<std::string> variants(workloads.size());
  for (std::size_t at = 0; at < workloads.size(); ++at) {
    for (const auto& setting : workloads[at]) {
      if (uses[setting] == workloads.size() || setting.second == "false") continue;
      variants[at] += fmt::format("{}{}={}", variants[at].empty() ? "" : " ", setting.first, setting.second);
    }
  }
  return variants;
}

/// With the GPU's name, which a case that ended early takes from another on its machine.
std::string device_of(const Case& result, const record::Run& run) {
  if (result.settings.device == "cpu") return result.settings.device;
  auto name = result.model.info.device;
  for (const auto& other : run.cases) {
    if (!name && (!result.machine || other.machine == result.machine)) name = other.model.info.device;
  }
  return name ? fmt::format("{} ({})", result.settings.device, *name) : result.settings.device;
}

/// A case that ended early knows neither its task nor its machine. It stands with its model's other cases.
void place_model(const AnalyzedRun& analyzed, const record::ModelCases& model, const record::Machine* machine_of_run,
                 std::vector<Placed>& placed) {
  const auto* usual_machine = machine_of_run;
  std::string usual_task = "task unknown";
  auto name = model.model;
  for (const auto* result : model.cases) {
    if (result->machine) usual_machine = &*result->machine;
    if (result->model.info.task) usual_task = *result->model.info.task;
    if (result->model.generated) name = model_name(*result);
  }
  const auto variants = variants_of(model);
  for (std::size_t at = 0; const auto* result : model.cases) {
    const auto& settings = result->settings;
    const auto* machine = result->machine ? &*result->machine : usual_machine;
    const int threads = settings.threads.value_or(machine != nullptr ? machine->cores : 0);
    auto group = result->model.info.task.value_or(settings.task.value_or(usual_task));
    for (const auto& [key, value] : result->labels) group += fmt::format(" · {}: {}", key, value);
    placed.push_back({&analyzed.entry_of(result), std::move(group), name, variants[at++],
                      Heads{machine != nullptr ? hardware_name(*machine) : "", backend_name(*result),
                            device_of(*result, *analyzed.run), settings.precision, std::to_string(settings.batch),
                            threads > 0 ? std::to_string(threads) : ""}});
  }
}

/// Takes out the columns in which no case started, and the back ends that could run nothing, and says which.
void leave_out_idle(std::vector<Placed>& placed, Matrix& matrix) {
  std::set<Heads> started;
  std::set<std::string> working;
  for (const auto& one : placed) {
    const auto status = one.entry->result->status;
    if (status != Status::not_run) started.insert(one.heads);
    if (status != Status::not_run && status != Status::unsupported) working.insert(one.heads[kBackendLevel]);
  }
  std::map<std::string, std::size_t> counts;
  std::erase_if(placed, [&](const Placed& one) {
    const auto& result = *one.entry->result;
    const auto& backend = one.heads[kBackendLevel];
    if (started.contains(one.heads) && working.contains(backend)) return false;
    ++counts[working.contains(backend)
                 ? fmt::format("{} {} at batch {}", backend, result.settings.precision, result.settings.batch)
                 : backend];
    return true;
  });
  std::vector<std::string> names;
  for (const auto& [name, count] : counts) {
    if (names.size() < kMostNamed) names.push_back(fmt::format("{} ({})", name, counted(count, "case")));
  }
  if (names.empty()) return;
  matrix.notes.push_back(fmt::format("Left out, since nothing ran there: {}{}. The failures say why.",
                                     fmt::join(names, ", "), counts.size() > kMostNamed ? " and more" : ""));
}

/// Numbers ascend; names keep the order in which the run has them.
std::map<Heads, std::size_t> add_columns(const std::vector<Placed>& placed, Matrix& matrix) {
  std::array<std::map<std::string, std::size_t>, kLevels.size()> orders;
  std::map<std::array<std::size_t, kLevels.size()>, Heads> sorted;
  for (const auto& one : placed) {
    std::array<std::size_t, kLevels.size()> key{};
    for (std::size_t level = 0; level < kLevels.size(); ++level) {
      const auto& value = one.heads[level];
      const auto order = level >= kFirstNumericLevel ? std::stoul("0" + value) : orders[level].size();
      key[level] = orders[level].emplace(value, order).first->second;
    }
    sorted.emplace(key, one.heads);
  }
  std::map<Heads, std::size_t> columns;
  for (const auto& [key, heads] : sorted) columns.emplace(heads, columns.size());
  matrix.columns.resize(columns.size());
  std::vector<std::string> shared;
  for (std::size_t level = 0; level < kLevels.size(); ++level) {
    if (orders[level].size() > 1) {
      matrix.levels.emplace_back(kLevels[level]);
      for (const auto& [heads, at] : columns)
        matrix.columns[at].push_back(heads[level].empty() ? "unknown" : heads[level]);
    } else if (const auto& value = placed.front().heads[level]; !value.empty()) {
      shared.push_back(fmt::format("{} {}", kLevels[level], value));
    }
  }
  if (!shared.empty())
    matrix.notes.insert(matrix.notes.begin(), fmt::format("Throughout: {}.", fmt::join(shared, " · ")));
  return columns;
}

}  // namespace

Matrix make_matrix(const AnalyzedRun& analyzed) {
  const auto& cases = analyzed.run->cases;
  const auto located = std::ranges::find_if(cases, [](const Case& result) { return result.machine.has_value(); });
  std::vector<Placed> placed;
  for (const auto& model : by_model(*analyzed.run))
    place_model(analyzed, model, located == cases.end() ? nullptr : &*located->machine, placed);
  Matrix matrix;
  leave_out_idle(placed, matrix);
  for (const auto* metric : metrics_of(analyzed)) {
    if (std::ranges::any_of(placed, [&](const Placed& one) { return one.entry->figure(*metric).has_value(); }))
      matrix.figures.push_back(metric);
  }
  if (matrix.figures.empty()) matrix.figures = {&kLatency};
  if (placed.empty()) return matrix;

  const auto columns = add_columns(placed, matrix);
  std::ranges::stable_sort(placed, {}, &Placed::group);
  std::map<std::array<std::string, 3>, std::size_t> rows;
  for (const auto& one : placed) {
    const auto column = columns.at(one.heads);
    const auto [row, fresh] = rows.emplace(std::array{one.group, one.model, one.variant}, matrix.rows.size());
    if (fresh) matrix.rows.push_back({one.group, one.model, one.variant});
    // Two named cases may have all their settings in common.
    if (!matrix.rows[row->second].cells.emplace(column, one.entry).second)
      matrix.rows.push_back({one.group, one.model, one.entry->result->id, {{column, one.entry}}});
  }
  return matrix;
}

std::map<std::size_t, Rank> rank(const MatrixRow& row, const Metric& metric) {
  auto rivals = row.cells;
  std::erase_if(rivals, [&](const auto& rival) { return !rival.second->figure(metric); });
  if (rivals.empty() || metric.direction == metrics::Direction::neither) return {};
  const auto cost = [&](const auto& rival) {
    return (metric.direction == metrics::Direction::more_is_better ? -1 : 1) * rival.second->figure(metric)->median;
  };
  const auto [best, worst] = std::ranges::minmax_element(rivals, {}, cost);
  if (cost(*best) == cost(*worst)) return {};
  std::map<std::size_t, Rank> ranks{{best->first, Rank::best}};
  for (const auto& rival : rivals) {
    if (rival.first == best->first) continue;
    if (clearly_beats(*best->second, *rival.second, metric)) {
      ranks[rival.first] = cost(rival) == cost(*worst) ? Rank::worst : Rank::none;
    } else {
      ranks[rival.first] = ranks[best->first] = Rank::near_best;
    }
  }
  return ranks;
}

}  // namespace wisdom::analysis
