#include <cmath>

#include "wisdom/compare/comparison.hpp"

namespace wisdom::compare {

static void to_json(Json& json, const Step& step) {
  json = {{"name", step.name}, {"base", std::llround(step.before)}, {"new", std::llround(step.after)}};
}

static void to_json(Json& json, const Change& change) {
  json = change.medians;
  json.update({{"unit", change.quantity == Quantity::time ? "ns" : "bytes"},
               {"threshold", change.threshold},
               {"change", change.estimate},
               {"p", change.p},
               {"verdict", name_of(change.verdict)}});
  if (change.interval) json["interval"] = {change.interval->low, change.interval->high};
}

static void to_json(Json& json, const Contrast& contrast) {
  json = {{"name", contrast.metric->key}, {"base", contrast.before}, {"new", contrast.after}};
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
  for (const auto& contrast : comparison.contrasts)
    json[contrast.metric->is_score() ? "scores" : "generation"].push_back(contrast);
}

void to_json(Json& json, const Comparison& comparison) {
  json = {{"verdict", name_of(comparison.verdict)}, {"cases", comparison.cases}, {"notes", comparison.notes}};
}

}  // namespace wisdom::compare
