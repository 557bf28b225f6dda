#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sheets/tables.hpp"
#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

using Entries = std::vector<const Entry*>;
using Values = std::vector<Value>;

constexpr std::array kWithIntervals{&kLatency, &kLoad, &kFirstAnswer};

Value lines(const std::vector<std::string>& texts) {
  return {texts.empty() ? "none" : fmt::format("{}", fmt::join(texts, "\n"))};
}

/// A gap in a case that isn't ok needs no reason but its failure.
Value lacking(const Entry& entry, std::string_view reason) { return gap(entry.result->failure ? "" : reason); }

class CasesSheet {
 public:
  explicit CasesSheet(Entries entries) : entries_(std::move(entries)) {
    for (const auto* entry : entries_) sheet_.rows.push_back(row_start(*entry->result));
  }

  /// `value_of` takes an entry.
  void add(std::string header, const auto& value_of) {
    sheet_.headers.push_back(std::move(header));
    for (std::size_t at = 0; const auto* entry : entries_) sheet_.rows[at++].push_back(value_of(*entry));
  }

  Sheet finish() && {
    add_figures();
    add_changes();
    add_settings();
    add("warnings", [](const Entry& entry) { return lines(entry.summary.warnings); });
    add("notes", [](const Entry& entry) { return lines(notes(*entry.result)); });
    add_spread();
    sheet_.explain_gaps();
    return std::move(sheet_);
  }

 private:
  void add_figures() {
    for (const auto* measure : measures_of(entries_)) {
      add(measure->header(), [&](const Entry& entry) {
        const auto value = measure->value(entry);
        return value ? number(value->median / measure->sheet_unit.size)
                     : lacking(entry,
                               fmt::format("{} no {}", measure->metric != nullptr ? "it has" : "its worker reports",
                                           measure->name));
      });
    }
  }

  void add_changes() {
    if (std::ranges::none_of(entries_, [](const Entry* entry) { return entry->comparison.has_value(); })) return;
    add("verdict", [](const Entry& entry) {
      return Value{entry.comparison ? spaced(name_of(entry.comparison->verdict)) : "nothing to compare with"};
    });
    add("verdict's reasons",
        [](const Entry& entry) { return entry.comparison ? lines(entry.comparison->reasons) : lines({}); });
    for (const auto* measure : measures_of(entries_)) {
      add(fmt::format("{} change (%)", measure->name), [&](const Entry& entry) {
        if (!entry.comparison || !measure->value(entry)) return lacking(entry, "nothing to compare with");
        const auto [share, verdict] = movement(entry, *measure);
        return share ? number(100 * *share) : gap(verdict.text);
      });
    }
  }

  void add_settings() {
    add("model", [](const Entry& entry) { return Value{model_name(*entry.result)}; });
    add("task", [](const Entry& entry) {
      return Value{entry.result->model.info.task.value_or(entry.result->settings.task.value_or("unknown"))};
    });
    std::set<std::string> labels;
    std::set<std::string, std::less<>> names;
    std::map<const Entry*, protocol::SettingTexts> workloads;
    for (const auto* entry : entries_) {
      for (const auto& [key, value] : entry->result->labels) labels.insert(key);
      for (const auto& [name, value] : workloads[entry] = workload_of(entry->result->settings)) {
        if (value != "false" && name != "model" && name != "task" && name != "backend" && name != "worker")
          names.insert(name);
      }
    }
    for (const auto& key : labels) {
      add("label: " + key, [&](const Entry& entry) {
        return Value{entry.result->labels.contains(key) ? entry.result->labels.at(key) : "none"};
      });
    }
    add("machine",
        [](const Entry& entry) { return Value{entry.result->machine ? entry.result->machine->host : "none"}; });
    add("backend", [](const Entry& entry) { return Value{backend_name(*entry.result)}; });
    for (const auto& option : protocol::options()) {
      if (!names.contains(option.name)) continue;
      add(std::string(option.name), [&, name = std::string(option.name)](const Entry& entry) {
        const auto& workload = workloads.at(&entry);
        if (!workload.contains(name)) return Value{"default"};
        return option.most > 0 ? number(std::stod(workload.at(name))) : Value{workload.at(name)};
      });
    }
  }

  void add_spread() {
    add("processes",
        [](const Entry& entry) { return entry.result->failure ? gap("") : count(entry.result->processes.size()); });
    add("earlier attempts", [](const Entry& entry) { return count(entry.result->attempts.size()); });
    std::vector<const Measure*> with_intervals(kWithIntervals.begin(), kWithIntervals.end());
    std::ranges::copy_if(measures_of(entries_), std::back_inserter(with_intervals), [](const Measure* measure) {
      return measure->metric != nullptr && measure->statistic() == "median";
    });
    for (const auto* measure : with_intervals) {
      for (const char* end : {"low", "high"})
        sheet_.headers.push_back(
            fmt::format("{} 95% {}{}", measure->name, end, measure->sheet_unit.name.empty() ? "" : " (ms)"));
      for (std::size_t at = 0; const auto* entry : entries_)
        add_interval(sheet_.rows[at++], measure->value(*entry), measure->sheet_unit);
    }
    for (const auto& percentile : {std::pair{"p90", &record::Calls::p90}, {"p99", &record::Calls::p99}}) {
      const char* name = percentile.first;
      add(fmt::format("{} of all calls (ms)", name), [&](const Entry& entry) {
        const auto time = entry.result->failure ? std::nullopt : *entry.summary.calls.*percentile.second;
        return time ? number(*time / 1e6) : lacking(entry, fmt::format("too few calls for {}", name));
      });
    }
  }

  Entries entries_;
  Sheet sheet_{"Cases", {"case", "status", "reason"}};
};

}  // namespace

Mark mark_of(const record::Case& result) {
  const auto tone = marked_outcome(result).tone;
  return tone == Tone::bad       ? Mark::failed
         : tone == Tone::warning ? Mark::doubtful
         : tone == Tone::quiet   ? Mark::idle
                                 : Mark::none;
}

Values row_start(const record::Case& result) {
  const auto reason = result.failure ? fmt::format("{}: {}", outcome(result), brief_cause(result, 200)) : "";
  return {{case_name(result)}, {.text = std::string(name_of(result.status)), .mark = mark_of(result)}, {reason}};
}

void add_interval(Values& row, const std::optional<stats::Estimate>& estimate, Unit unit) {
  if (estimate && estimate->interval) {
    row.insert(row.end(), {number(estimate->interval->low / unit.size), number(estimate->interval->high / unit.size)});
  } else {
    row.insert(row.end(), 2,
               gap(estimate ? fmt::format("an interval takes {} processes", stats::kFewestForInterval) : ""));
  }
}

Sheet cases_sheet(const Survey& survey) {
  Entries entries;
  entries.reserve(survey.entries.size());
  for (const auto& entry : survey.entries) entries.push_back(&entry);
  return CasesSheet(std::move(entries)).finish();
}

Sheet cases_sheet(const Trend& trend) {
  Entries entries;
  std::map<const Entry*, const record::Origin*> origins;
  for (const auto& line : trend.lines) {
    for (const auto& [run, entry] : line.points) origins[entries.emplace_back(&entry)] = &trend.runs[run]->origin;
  }
  CasesSheet sheet(std::move(entries));
  sheet.add("run", [&](const Entry& entry) { return Value{run_name(*origins.at(&entry))}; });
  return std::move(sheet).finish();
}

}  // namespace wisdom::report
