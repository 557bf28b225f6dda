#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "commands.hpp"
#include "html/pages.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/report/failures.hpp"
#include "wisdom/report/findings.hpp"
#include "wisdom/report/phrases.hpp"
#include "wisdom/report/provenance.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kLongestText = 400;
constexpr std::array kPartMeanings{"text to tokens", "the model itself", "outputs to answer"};

Tiles tiles_of(const Entry& entry) {
  Tiles tiles;
  std::vector measures{&kFirstAnswer, &kLoad};
  std::ranges::copy_if(measures_of(std::array{&entry}), std::back_inserter(measures),
                       [](const Measure* measure) { return measure != &kFirstAnswer && measure != &kLoad; });
  for (const auto* measure : measures) {
    const auto value = measure->value(entry);
    if (!value) continue;
    auto& cell =
        tiles.cells.emplace_back(Cell{measure->text(value->median), {{std::string(measure->name), Tone::strong}}});
    if (entry.comparison) cell.below.push_back(movement(entry, *measure).line());
    cell.below.push_back(aside(measure->meaning));
  }
  return tiles;
}

void add_sentences(Blocks& blocks, const Entry& entry, std::size_t most) {
  const auto& all = entry.result->sentences;
  const auto count = std::min(all.size(), most);
  const auto noun = input_noun(*entry.result);
  Grid grid{.head = {{}}};
  auto& rows = grid.groups.front().rows;
  rows.resize(count);
  const auto add_column = [&](Cell head, std::string_view lack, const auto& cell_of) {
    std::vector<std::optional<Cell>> cells(count);
    for (std::size_t at = 0; at < count; ++at) cells[at] = cell_of(all[at], entry.summary.sentences[at]);
    if (std::ranges::none_of(cells, &std::optional<Cell>::has_value)) return;
    for (std::size_t at = 0; at < count; ++at)
      rows[at].push_back(cells[at] ? std::move(*cells[at]) : Cell{.below = {aside(lack)}, .align = head.align});
    grid.head.front().push_back(std::move(head));
  };
  using Maybe = std::optional<Cell>;
  using record::Sentence;
  using record::SentenceSummary;
  add_column({std::string(noun)}, "", [](const Sentence& sentence, const SentenceSummary&) {
    return Cell{trim(sentence.text).empty() ? "(blank)" : input_text(sentence, kLongestText)};
  });
  add_column(number_head("tokens", "its length"), "not reported", [](const Sentence& sentence, const SentenceSummary&) {
    const auto tokens = sentence.answer.token_ids.size();
    return tokens == 0 ? Maybe() : count_cell(tokens);
  });
  for (std::size_t at = 0; at < protocol::kPartNames.size(); ++at) {
    const std::string part(protocol::kPartNames[at]);
    add_column(number_head(part, kPartMeanings[at]), "not timed", [&](const Sentence&, const SentenceSummary& summary) {
      return summary.parts.contains(part) ? time_cell(summary.parts.at(part)) : Maybe();
    });
  }
  add_column(number_head("latency", "median, 95% interval"), "", [](const Sentence&, const SentenceSummary& summary) {
    const auto& latency = *summary.latency;
    auto cell = time_cell(latency.median);
    if (latency.interval) cell.below = {aside(interval_text(latency, time_unit(latency.median)))};
    return cell;
  });
  const auto whole = [](std::optional<int> value) {
    return value ? number_cell(std::to_string(*value), *value) : Maybe();
  };
  add_column(number_head("output tokens", "its answer's length"), "not reported",
             [&](const Sentence& sentence, const SentenceSummary&) { return whole(sentence.answer.output_tokens); });
  for (const auto key : protocol::kGenerationNames) {
    const std::string name(key);
    add_column(number_head(spaced(name)), "none", [&](const Sentence&, const SentenceSummary& summary) {
      return summary.generation.contains(name) ? time_cell(summary.generation.at(name)) : Maybe();
    });
  }
  add_column({"answer", {{"with its score, or a vector's start and size"}}}, "not kept",
             [](const Sentence& sentence, const SentenceSummary&) {
               const auto& output = sentence.answer.output;
               const auto text = output.text == "" ? "(an empty text)" : answer_text(output);
               return text.empty() ? Maybe() : Cell{clip(text, kLongestText)};
             });
  add_column({"reference"}, "none", [](const Sentence& sentence, const SentenceSummary&) {
    return sentence.reference ? Cell{clip(*sentence.reference, kLongestText)} : Maybe();
  });
  add_column(number_head("rank", "the reference's"), "not reported",
             [&](const Sentence& sentence, const SentenceSummary&) { return whole(sentence.answer.reference_rank); });
  if (count < all.size())
    grid.caption = fmt::format("The first {} of {}. The workbook and run.json hold the rest.", count, all.size());
  blocks.insert(blocks.end(), {Heading{fmt::format("Each {}", noun)}, std::move(grid)});
}

void add_findings(Blocks& blocks, const Entry& entry) {
  const auto found = findings(*entry.result, entry.summary, LargestStage::named_already);
  if (!found.empty()) blocks.emplace_back(Heading{"Findings"});
  for (const auto& finding : found) blocks.emplace_back(Paragraph{finding});
}

void add_failure(Blocks& blocks, const record::Failure& failure) {
  if (!failure.stages.empty()) {
    Facts stages;
    for (const auto& [stage, time] : failure.stages)
      stages.facts.emplace_back(spaced(name_of(stage)),
                                fmt::format("{}, {}", format_duration(time), meaning_of(stage)));
    blocks.insert(blocks.end(), {Heading{"How far the last process got"}, std::move(stages)});
  }
  if (failure.log) blocks.emplace_back(Verbatim{"The end of the worker's log:", *failure.log});
}

void add_attempts(Blocks& blocks, const record::Case& result) {
  if (result.attempts.empty()) return;
  Facts attempts;
  for (const auto& attempt : result.attempts) {
    attempts.facts.emplace_back(attempt.started.value_or(fmt::format("attempt {}", attempts.facts.size() + 1)),
                                fmt::format("{} in {}: {}", spaced(name_of(attempt.status)),
                                            spaced(attempt.failure.stage), attempt.failure.message));
  }
  blocks.insert(blocks.end(), {Heading{"Earlier attempts"}, std::move(attempts)});
}

Facts facts_of(const Entry& entry) {
  const auto& result = *entry.result;
  const auto& info = result.model.info;
  Facts facts{{{"model", model_name(result)}}};
  auto& list = facts.facts;
  if (info.task) list.emplace_back("task", *info.task);
  if (info.architecture) list.emplace_back("architecture", *info.architecture);
  if (info.parameters) list.emplace_back("parameters", format_count(static_cast<double>(*info.parameters)));
  if (info.precision) list.emplace_back("computed in", *info.precision);
  if (result.candidates) list.emplace_back("candidates", std::to_string(result.candidates->count));
  if (result.log_file) list.emplace_back("log", *result.log_file + ", in the folder of the whole run's results");
  if (!result.model.files.empty() && !result.failure)
    list.emplace_back("page cache", entry.summary.cache + " (warm: the files are in memory already; cold: on disk)");
  list.insert(list.end(), result.labels.begin(), result.labels.end());
  for (auto& [name, value] : provenance(result)) {
    if (name != "--model" && value != "false") list.emplace_back(std::move(name), clip(value, kLongestText));
  }
  return facts;
}

}  // namespace

void add_case(Blocks& blocks, const Entry& entry, std::size_t most_sentences) {
  const auto& result = *entry.result;
  if (!result.failure) blocks.emplace_back(tiles_of(entry));
  for (const auto& note : notes(result)) blocks.emplace_back(Paragraph{"Note: " + note});
  if (result.expect_failure && !result.failure) {
    blocks.emplace_back(Paragraph{unexpected_pass_text("It", result), Tone::warning});
  }
  add_findings(blocks, entry);
  if (entry.comparison) {
    blocks.emplace_back(Heading{"Against the baseline"});
    add_changes(blocks, *entry.comparison);
  }
  if (result.failure) {
    add_failure(blocks, *result.failure);
  } else {
    add_waterfall(blocks, entry);
    add_profile(blocks, entry);
    add_processes(blocks, entry);
    add_latency_plots(blocks, entry);
    add_sentences(blocks, entry, most_sentences);
  }
  add_attempts(blocks, result);
  blocks.insert(blocks.end(), {Heading{"Settings and machine"}, facts_of(entry),
                               Verbatim{"To measure this case again:", case_command_line(result)}});
}

}  // namespace wisdom::report
