#include <fmt/format.h>
#include <fmt/ranges.h>

#include "spreadsheet.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/phrases.hpp"
#include "wisdom/report/provenance.hpp"

namespace wisdom::report {
namespace {

using Number = std::optional<double>;

/// Milliseconds of nanoseconds, megabytes of bytes.
Number millions(const std::optional<stats::Estimate>& estimate) {
  return estimate ? Number(estimate->median / 1e6) : std::nullopt;
}

void add_case(Sheet& sheet, const record::Case& result, const record::Summary& summary) {
  sheet.rows.push_back(
      {result.id, model_name(result), outcome(result), millions(summary.load), millions(summary.first_answer),
       millions(summary.sentence_latency), summary.calls ? Number(summary.calls->items_per_second) : Number(),
       millions(summary.peak_rss_bytes), result.failure ? result.failure->message : "",
       fmt::format("{}", fmt::join(summary.warnings, "\n")), fmt::format("{}", fmt::join(notes(result), "\n"))});
}

void add_stages(Sheet& sheet, const record::Case& result, const record::Summary& summary) {
  for (const auto& [stage, estimate] : summary.stages) {
    const auto& interval = estimate.interval;
    sheet.rows.push_back({result.id, std::string(name_of(stage)), Number(estimate.count), millions(estimate),
                          interval ? Number(interval->low / 1e6) : Number(),
                          interval ? Number(interval->high / 1e6) : Number()});
  }
}

void add_sentences(Sheet& sheet, const record::Case& result, const record::Summary& summary) {
  for (std::size_t at = 0; const auto& sentence : result.sentences) {
    const auto& [latency, parts] = summary.sentences[at++];
    if (!latency) continue;
    const auto tokens = sentence.answer.token_ids.size();
    auto& row = sheet.rows.emplace_back() = {result.id, sentence.text, tokens > 0 ? Number(tokens) : Number()};
    for (const auto name : protocol::kPartNames) {
      const auto part = parts.find(std::string(name));
      row.emplace_back(part == parts.end() ? Number() : Number(part->second / 1e6));
    }
    row.insert(row.end(), {millions(latency), answer_text(sentence.answer.output)});
  }
}

}  // namespace

void write_workbook(const record::Run& run, const fs::path& file) {
  Sheet cases{"Summary",
              {"case", "model", "status", "load (ms)", "time to first answer (ms)", "sentence latency (ms)",
               "throughput (sentences/s)", "peak memory (MB)", "cause", "warnings", "notes"}};
  Sheet stages{"Load", {"case", "stage", "processes", "median (ms)", "95% low (ms)", "95% high (ms)"}};
  Sheet sentences{
      "Sentences",
      {"case", "sentence", "tokens", "tokenize (ms)", "forward (ms)", "decode (ms)", "median (ms)", "answer"}};
  Sheet machine{"Machine", {"case", "name", "value"}};
  for (const auto& result : run.cases) {
    const auto summary = summarize(result);
    add_case(cases, result, summary);
    add_stages(stages, result, summary);
    add_sentences(sentences, result, summary);
    for (const auto& [name, value] : provenance(result)) machine.rows.push_back({result.id, name, value});
  }
  write_sheets({cases, stages, sentences, machine}, file);
}

}  // namespace wisdom::report
