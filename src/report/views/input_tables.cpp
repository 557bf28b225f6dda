#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "views/phrases.hpp"
#include "views/tables.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/quality/readable.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

struct InputRow {
  const record::Sentence* sentence = nullptr;  ///< Null in the one row of a case that has no figures.
  const metrics::SentenceSummary* summary = nullptr;
  std::size_t number = 0;
  const record::Case* result = nullptr;
};

void add_input_rows(std::vector<InputRow>& rows, const AnalyzedCase& entry, std::size_t most) {
  for (std::size_t at = 0; at < std::min(entry.result->sentences.size(), most); ++at)
    rows.push_back({&entry.result->sentences[at], &entry.summary.sentences[at], at + 1, entry.result});
}

Cell whole_or_gap(std::optional<int> value, const char* reason) {
  return value ? number_cell(*value) : gap_cell(reason);
}

Cell time_or_gap(const std::map<std::string, double>& times, const std::string& name, const std::string& reason) {
  const auto found = times.find(name);
  return found != times.end() ? time_cell(found->second) : gap_cell(reason);
}

Cell answer_cell(const record::Case& result, const protocol::Output& output, std::size_t text_columns) {
  const auto answer = answer_text(quality::readable(result, output));
  if (answer.empty())
    return gap_cell("no answer kept", output.get<protocol::Text>() != nullptr ? "(an empty text)" : "");
  return text_cell(clip(answer, text_columns));
}

void add_input_columns(Table& table, const std::vector<InputRow>& rows, std::size_t text_columns) {
  const auto add = [&](Column column, const std::function<Cell(const InputRow&)>& cell_of) {
    table.add_column(std::move(column), rows,
                     [&](const InputRow& row) { return row.sentence != nullptr ? cell_of(row) : gap_cell(""); });
    // At once, since most tasks lack most columns, and a large suite has many rows.
    if (table.columns.back().is_empty()) table.columns.pop_back();
  };
  add({"number"}, [](const InputRow& row) { return count_cell(row.number); });
  add({"sentence"}, [&](const InputRow& row) { return text_cell(input_text(*row.sentence, text_columns)); });
  add({.name = "tokens", .meaning = "its length"}, [](const InputRow& row) {
    const auto tokens = row.sentence->answer.tokens();
    return tokens > 0 ? count_cell(tokens) : gap_cell("no tokens reported");
  });
  add({.name = "audio", .unit = {"s", 1e9}, .meaning = "its length"}, [](const InputRow& row) {
    const auto& audio = row.sentence->answer.audio;
    return audio ? time_cell(metrics::in_ns(*audio)) : gap_cell("no audio");
  });
  add({.name = "latency", .unit = kInMilliseconds, .meaning = "median, 95% interval"}, [](const InputRow& row) {
    return row.summary->latency ? estimate_cell(*row.summary->latency) : gap_cell("not timed", "not timed");
  });
  add({.name = "answer", .meaning = "with its score, or a vector's start and size"},
      [&](const InputRow& row) { return answer_cell(*row.result, row.sentence->answer.output, text_columns); });
  constexpr std::array kPartMeanings{"input to tensors", "the model itself", "outputs to answer"};
  for (std::size_t at = 0; at < protocol::kPartNames.size(); ++at) {
    const std::string part(protocol::kPartNames[at]);
    add({.name = part, .unit = kInMilliseconds, .meaning = kPartMeanings[at]},
        [&](const InputRow& row) { return time_or_gap(row.summary->parts, part, part + " not timed apart"); });
  }
  table.add_bounds("latency");
  add({.name = "output tokens", .meaning = "its answer's length"},
      [](const InputRow& row) { return whole_or_gap(row.sentence->answer.output_tokens, "no output tokens"); });
  for (const auto name : protocol::kGenerationNames) {
    add({.name = spaced(name), .unit = kInMilliseconds}, [&](const InputRow& row) {
      return time_or_gap(row.summary->generation, std::string(name), "no " + spaced(name));
    });
  }
  add({"reference"}, [&](const InputRow& row) {
    const auto& reference = row.sentence->reference;
    return reference ? text_cell(clip(*reference, text_columns)) : gap_cell("no reference");
  });
  add({.name = "reference's rank", .meaning = "the reference's"},
      [](const InputRow& row) { return whole_or_gap(row.sentence->answer.reference_rank, "no rank"); });
}

}  // namespace

Table inputs_table(const AnalyzedRun& analyzed) {
  constexpr auto kAll = std::string::npos;
  std::vector<InputRow> rows;
  Entries entries;
  for (const auto& entry : analyzed.entries) {
    if (entry.result->failure) {
      rows.emplace_back();
    } else {
      add_input_rows(rows, entry, kAll);
    }
    entries.resize(rows.size(), &entry);
  }
  auto table = tidy_table("Sentences", entries);
  add_input_columns(table, rows, kAll);
  table.explain_gaps();
  return table;
}

Table inputs_table(const AnalyzedCase& entry, std::size_t most, std::size_t text_columns) {
  std::vector<InputRow> rows;
  add_input_rows(rows, entry, most);
  Table table;
  add_input_columns(table, rows, text_columns);
  return table;
}

Table samples_table(const AnalyzedRun& analyzed) {
  Table table{"Samples",
              {{"case"}, {"sentence number"}, {"process"}, {"pass"}, {.name = "latency", .unit = kInMilliseconds}}};
  for (const auto& result : analyzed.run->cases) {
    if (result.failure) continue;
    const auto name = marked_id(result);
    for (std::size_t sentence = 0; sentence < result.sentences.size(); ++sentence) {
      for (std::size_t process = 0; process < result.processes.size(); ++process) {
        for (std::size_t pass = 1; const auto time : result.sentences[sentence].samples[process]) {
          table.add_row({{name},
                         count_cell(sentence + 1),
                         count_cell(process + 1),
                         count_cell(pass++),
                         time_cell(static_cast<double>(time.count()))});
        }
      }
    }
  }
  return table;
}

}  // namespace wisdom::report
