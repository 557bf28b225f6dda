#include "wisdom/core/json.hpp"

#include <cmath>

#include "wisdom/compare/comparison.hpp"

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
  for (const auto& delta : comparison.deltas) json[delta.metric->is_score() ? "scores" : "generation"].push_back(delta);
}

void to_json(Json& json, const Comparison& comparison) {
  json = {{"verdict", name_of(comparison.verdict)}, {"cases", comparison.cases}, {"notes", comparison.notes}};
}

}  // namespace wisdom::compare
