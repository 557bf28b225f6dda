#pragma once

#include <string>

#include "wisdom/analysis/figures.hpp"
#include "wisdom/analysis/names.hpp"
#include "wisdom/metrics/summary.hpp"
#include "wisdom/report/document.hpp"

/// Words that every report shares.
namespace wisdom::report {

/// The best label with its score, the counts of tokens' labels, the text, or the start of the vector.
[[nodiscard]] std::string answer_text(const protocol::Output& output);
/// What a reader must know about the model and its inputs.
[[nodiscard]] std::vector<std::string> notes(const record::Case& result);
/// By name. Most stages have none.
[[nodiscard]] std::map<std::string, stats::Estimate> steps_of(const metrics::Summary& summary, protocol::Stage stage);

/// The first two lines of a failure's message, as one, of at most `most_columns`.
[[nodiscard]] std::string brief_cause(const record::Case& result, std::size_t most_columns);

/// The outcome, after a sign that tells a failure from an expected one and from a case that never ended.
[[nodiscard]] Paragraph marked_outcome(const record::Case& result);

/// The verdict, with its sign.
[[nodiscard]] Cell verdict_cell(compare::Verdict verdict);
/// The same as a line.
[[nodiscard]] Paragraph marked_verdict(compare::Verdict verdict);

/// "▲ regression", or why there is no verdict.
[[nodiscard]] Paragraph marked_verdict(const analysis::BaselineChange& change);

/// "+31% ▲ regression"
[[nodiscard]] Paragraph change_line(const analysis::BaselineChange& change);

}  // namespace wisdom::report
