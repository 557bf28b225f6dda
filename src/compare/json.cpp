#include "wisdom/core/json.hpp"

#include <cmath>

#include "wisdom/compare/bisection.hpp"
#include "wisdom/compare/history.hpp"

namespace wisdom::compare {

static void to_json(Json& json, const Medians& medians) {
  json = {{"name", medians.name}, {"base", std::llround(medians.before)}, {"new", std::llround(medians.after)}};
}

static void to_json(Json& json, const Change& change) {
  json = change.medians;
  json.update({{"unit", units_of(change.quantity).symbol},
               {"threshold", change.threshold},
               {"change", change.estimate},
               {"p", change.p},
               {"verdict", name_of(change.verdict)}});
  if (change.interval) json["interval"] = {change.interval->low, change.interval->high};
  put_if_present(json, "detectable", change.detectable);
}

static void to_json(Json& json, const Delta& delta) {
  json = {{"name", delta.metric->key}, {"base", delta.before}, {"new", delta.after}};
}

static void to_json(Json& json, const Cause& cause) {
  json = cause.medians;
  json.update({{"figure", cause.figure}, {"kind", cause.kind}, {"share", cause.share}});
}

static void to_json(Json& json, const CaseComparison& comparison) {
  json = {{"id", comparison.id},
          {"verdict", name_of(comparison.verdict)},
          {"reasons", comparison.reasons},
          {"notes", comparison.notes},
          {"figures", comparison.changes},
          {"stages", comparison.stages},
          {"sentences", comparison.sentences},
          {"processes", {{"base", comparison.processes_before}, {"new", comparison.processes_after}}},
          {"paired", comparison.paired}};
  put_if_present(json, "causes", comparison.causes);
  put_if_present(json, "warnings", comparison.warnings);
  for (const auto& delta : comparison.deltas) json[delta.metric->is_score() ? "scores" : "generation"].push_back(delta);
}

void to_json(Json& json, const Comparison& comparison) {
  json = {{"verdict", name_of(comparison.verdict)}, {"cases", comparison.cases}, {"notes", comparison.notes}};
  for (const auto& [name, side] : {std::pair{"base", &comparison.before}, {"new", &comparison.after}}) {
    if (side->commit) json["commits"][name] = *side->commit;
    json["started"][name] = side->started;
    json["machines"][name] = Json::array();
    for (const auto& machine : side->machines)
      json["machines"][name].push_back({{"host", machine.host}, {"cpu", machine.cpu}, {"cores", machine.cores}});
    if (!side->warnings.empty()) json["warnings"][name] = side->warnings;
  }
}

static Json or_null(const std::optional<std::string>& text) { return text ? Json(*text) : Json(); }

void to_json(Json& json, const Bisection& bisection) {
  const auto& commits = bisection.commits;
  const auto of_rise = [&](const Rise& rise) {
    return Json{{"from", commits[rise.from].hash},
                {"to", commits[rise.to].hash},
                {"subject", commits[rise.to].subject},
                {"change", rise.change},
                {"interval", {rise.interval.low, rise.interval.high}},
                {"pairs", rise.pairs}};
  };
  json = {{"commit", nullptr},        {"good", commits.front().hash},  {"bad", commits.back().hash},
          {"steps", Json::array()},   {"measured", Json::array()},     {"skipped", Json::array()},
          {"notes", bisection.notes}, {"warnings", bisection.warnings}};
  if (bisection.metric != nullptr) json["figure"] = bisection.metric->key;
  for (const auto& rise : bisection.steps) json["steps"].push_back(of_rise(rise));
  for (const auto& rise : bisection.measured) json["measured"].push_back(of_rise(rise));
  for (const auto& [at, cause] : bisection.skipped)
    json["skipped"].push_back({{"commit", commits[at].hash}, {"cause", cause}});
  if (!bisection.steps.empty())
    json["range"] = {{"from", commits[bisection.steps.front().from].hash},
                     {"to", commits[bisection.steps.back().to].hash}};
  if (const auto* culprit = bisection.culprit()) {
    json["commit"] = culprit->hash;
    for (const char* key : {"subject", "change", "interval"}) json[key] = json["steps"][0][key];
  }
  put_if_present(json, "comparison", bisection.comparison);
}

void to_json(Json& json, const History& history) {
  json = {{"runs", history.runs.size()}, {"cases", history.cases},           {"slower", history.is_slower()},
          {"changes", Json::array()},    {"machine_changes", Json::array()}, {"notes", history.notes}};
  for (const auto& change : history.changes) {
    const auto& first = history.runs[change.run];
    const auto& previous = history.runs[change.previous_run];
    json[change.of_machine ? "machine_changes" : "changes"].push_back({{"case", change.id},
                                                                       {"figure", change.metric->key},
                                                                       {"kind", change.creeps ? "creep" : "step"},
                                                                       {"run", first.name},
                                                                       {"started", first.started},
                                                                       {"commit", or_null(first.commit)},
                                                                       {"previous_run", previous.name},
                                                                       {"previous_commit", or_null(previous.commit)},
                                                                       {"change", change.share()},
                                                                       {"base", change.before},
                                                                       {"new", change.after},
                                                                       {"unit", change.metric->units().symbol},
                                                                       {"stands", change.stands},
                                                                       {"differences", change.differences}});
  }
}

}  // namespace wisdom::compare
