#pragma once

#include <string>

#include "wisdom/record/summary.hpp"

/// Words that every report shares.
namespace wisdom::report {

/// The model as written, marked if it is generated.
[[nodiscard]] std::string model_name(const record::Case& result);
/// "ok", "crashed in checkpoint"
[[nodiscard]] std::string outcome(const record::Case& result);
/// The best label with its score, the counts of tokens' labels, the text, or the start of the vector.
[[nodiscard]] std::string answer_text(const protocol::Output& output);
/// What a reader must know about the model and its inputs.
[[nodiscard]] std::vector<std::string> notes(const record::Case& result);
/// "cpu", "cuda", or with what the worker found: "cuda (NVIDIA L4, driver 570.86.15)"
[[nodiscard]] std::string device_name(const record::Case& result);
/// By name. Most stages have none.
[[nodiscard]] std::map<std::string, stats::Estimate> steps_of(const record::Summary& summary, protocol::Stage stage);
/// "first inference" for "first_inference"
[[nodiscard]] std::string spaced(std::string_view name);
/// "58.1 – 70.3", in the unit of the median. Empty where there is none.
[[nodiscard]] std::string interval_text(const stats::Estimate& estimate, Unit unit);

}  // namespace wisdom::report
