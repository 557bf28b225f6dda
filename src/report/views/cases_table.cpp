#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/phrases.hpp"
#include "views/tables.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

Cell lines_cell(const std::vector<std::string>& texts) {
  return {texts.empty() ? "none" : fmt::format("{}", fmt::join(texts, "\n"))};
}

/// A gap in a case that isn't ok needs no reason but its failure.
Cell lacking(const AnalyzedCase& entry, std::string_view reason) {
  return gap_cell(entry.result->failure ? "" : std::string(reason));
}

std::string why_absent(const Metric& metric) {
  if (&metric == &metrics::kFirstCall) return "no first call but the very first was kept";
  if (metric.fewest_calls > 0) return fmt::format("too few calls for {}", metric.key);
  return fmt::format("{} no {}", metric.is_of_task() ? "it has" : "its worker reports", metric.term());
}

class CasesTable {
 public:
  explicit CasesTable(Entries entries) : entries_(std::move(entries)), table_(tidy_table("Cases", entries_)) {}

  void add(Column column, const std::function<Cell(const AnalyzedCase&)>& cell_of) {
    table_.add_column(std::move(column), entries_, [&](const AnalyzedCase* entry) { return cell_of(*entry); });
  }

  Table finish() && {
    add_figures(metrics_of(entries_));
    add_changes();
    add_settings();
    add({"warnings"}, [](const AnalyzedCase& entry) { return lines_cell(entry.summary.warnings); });
    add({"notes"}, [](const AnalyzedCase& entry) { return lines_cell(notes(*entry.result)); });
    add_spread();
    add({"short name"}, [](const AnalyzedCase& entry) { return Cell{entry.name}; });
    table_.explain_gaps();
    return std::move(table_);
  }

 private:
  void add_figures(const Metrics& shown) {
    for (const auto* metric : shown) {
      add({.name = std::string(metric->term()), .unit = metric->units().column}, [&](const AnalyzedCase& entry) {
        const auto value = entry.figure(*metric);
        return value ? estimate_cell(*value, metric->units().suiting) : lacking(entry, why_absent(*metric));
      });
    }
  }

  void add_changes() {
    if (std::ranges::none_of(entries_, [](const AnalyzedCase* entry) { return entry->comparison.has_value(); })) return;
    add({"verdict"}, [](const AnalyzedCase& entry) {
      return Cell{entry.comparison ? spaced(name_of(entry.comparison->verdict)) : "nothing to compare with"};
    });
    add({"verdict's reasons"}, [](const AnalyzedCase& entry) {
      return entry.comparison ? lines_cell(entry.comparison->reasons) : lines_cell({});
    });
    for (const auto* metric : metrics_of(entries_)) {
      add({.name = fmt::format("{} change", metric->term()), .unit = kPercentSign}, [&](const AnalyzedCase& entry) {
        if (!entry.comparison || !entry.figure(*metric)) return lacking(entry, "nothing to compare with");
        const auto change = baseline_change(entry, *metric);
        return change.share ? number_cell(100 * *change.share) : gap_cell(marked_verdict(change).text);
      });
    }
  }

  void add_settings() {
    add({"model"}, [](const AnalyzedCase& entry) { return Cell{model_name(*entry.result)}; });
    add({"task"}, [](const AnalyzedCase& entry) {
      return Cell{entry.result->model.info.task.value_or(entry.result->settings.task.value_or("unknown"))};
    });
    std::set<std::string> labels;
    std::set<std::string, std::less<>> names;
    std::map<const AnalyzedCase*, settings::SettingTexts> workloads;
    for (const auto* entry : entries_) {
      for (const auto& [key, value] : entry->result->labels) labels.insert(key);
      for (const auto& [name, value] : workloads[entry] = workload_of(entry->result->settings)) {
        if (value != "false" && name != "model" && name != "task" && name != "backend" && name != "worker")
          names.insert(name);
      }
    }
    for (const auto& key : labels) {
      add({"label: " + key}, [&](const AnalyzedCase& entry) {
        return Cell{entry.result->labels.contains(key) ? entry.result->labels.at(key) : "none"};
      });
    }
    add({"machine"},
        [](const AnalyzedCase& entry) { return Cell{entry.result->machine ? entry.result->machine->host : "none"}; });
    add({"backend"}, [](const AnalyzedCase& entry) { return Cell{backend_name(*entry.result)}; });
    for (const auto& option : settings::options()) {
      if (!names.contains(option.name)) continue;
      add({std::string(option.name)}, [&, name = std::string(option.name)](const AnalyzedCase& entry) {
        const auto& workload = workloads.at(&entry);
        if (!workload.contains(name)) return Cell{"default"};
        return option.most > 0 ? number_cell(std::stod(workload.at(name))) : Cell{workload.at(name)};
      });
    }
  }

  void add_spread() {
    add({"processes"}, [](const AnalyzedCase& entry) {
      return entry.result->failure ? gap_cell("") : count_cell(entry.result->processes.size());
    });
    add({"earlier attempts"}, [](const AnalyzedCase& entry) { return count_cell(entry.result->attempts.size()); });
    for (const auto* metric : metrics::shown_in({Group::latency, Group::load, Group::generation, Group::audio})) {
      if (metric->is_median()) table_.add_bounds(metric->term());
    }
    add_figures(metrics::shown_in({Group::calls}));
  }

  Entries entries_;
  Table table_;
};

}  // namespace

Table cases_table(const Entries& entries) { return CasesTable(entries).finish(); }

Table cases_table(const AnalyzedRun& analyzed) { return cases_table(entries_of(analyzed)); }

Table cases_table(const Trend& trend) {
  Entries entries;
  std::map<const AnalyzedCase*, const record::Origin*> origins;
  for (const auto& line : trend.lines) {
    for (const auto& [run, entry] : line.points) origins[entries.emplace_back(&entry)] = &trend.runs[run]->origin;
  }
  CasesTable table(std::move(entries));
  table.add({"run"}, [&](const AnalyzedCase& entry) { return Cell{run_name(*origins.at(&entry))}; });
  return std::move(table).finish();
}

}  // namespace wisdom::report
