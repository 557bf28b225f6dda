#include <algorithm>

#include <fmt/format.h>

#include "commands.hpp"
#include "sheets/tables.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/report/failures.hpp"
#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

constexpr Unit kMilliseconds{"ms", 1e6};

Value milliseconds(double ns) { return number(ns / kMilliseconds.size); }

Value if_present(std::optional<int> value, std::string_view lack) { return value ? number(*value) : gap(lack); }

Value or_none(const std::string& text) { return {trim(text).empty() ? "(none)" : text}; }

/// For a sheet that has a row for each entry.
void add_column(Sheet& sheet, const Survey& survey, std::string header, const auto& value_of) {
  sheet.headers.push_back(std::move(header));
  for (std::size_t at = 0; const auto& entry : survey.entries)
    sheet.rows[at++].push_back(entry.result->failure ? gap("") : value_of(entry));
}

void add_steps(Sheet& sheet, const Survey& survey) {
  for (const auto stage : protocol::kStages) {
    std::map<std::string, stats::Estimate> all;
    for (const auto& entry : survey.entries) all.merge(steps_of(entry.summary, stage));
    for (const auto& step : all) {
      add_column(sheet, survey, fmt::format("{}: {} (ms)", name_of(stage), step.first), [&](const Entry& entry) {
        const auto own = steps_of(entry.summary, stage);
        return own.contains(step.first) ? milliseconds(own.at(step.first).median) : gap("no step " + step.first);
      });
    }
  }
}

void add_device_memory(Sheet& sheet, const Survey& survey) {
  if (std::ranges::none_of(survey.entries, [](const Entry& entry) { return kDeviceMemory.value(entry).has_value(); }))
    return;
  add_column(sheet, survey, kDeviceMemory.header(), [](const Entry& entry) {
    const auto peak = kDeviceMemory.value(entry);
    return peak ? number(peak->median / kDeviceMemory.sheet_unit.size) : gap("no GPU memory reported");
  });
}

}  // namespace

Sheet load_sheet(const Survey& survey) {
  Sheet sheet{"Load", {"case", "status", "reason"}};
  for (const auto name : protocol::kStageNames) sheet.headers.push_back(spaced(name) + " (ms)");
  sheet.headers.insert(sheet.headers.end(), {kLoad.header(), kFirstAnswer.header()});
  for (const auto name : protocol::kStageNames) {
    for (const char* end : {"low", "high"}) sheet.headers.push_back(fmt::format("{} 95% {} (ms)", spaced(name), end));
  }
  for (const auto& entry : survey.entries) {
    auto& row = sheet.rows.emplace_back(row_start(*entry.result));
    if (entry.result->failure) {
      row.resize(sheet.headers.size(), gap(""));
      continue;
    }
    const auto& stages = entry.summary.stages;
    for (const auto stage : protocol::kStages) {
      row.push_back(stages.contains(stage) ? milliseconds(stages.at(stage).median)
                                           : gap(fmt::format("no {} stage", spaced(name_of(stage)))));
    }
    for (const auto& total : {entry.summary.load, entry.summary.first_answer})
      row.push_back(total ? milliseconds(total->median) : gap("its worker timed no load"));
    for (const auto stage : protocol::kStages)
      add_interval(row, stages.contains(stage) ? std::optional(stages.at(stage)) : std::nullopt, kMilliseconds);
  }
  add_steps(sheet, survey);
  add_device_memory(sheet, survey);
  sheet.explain_gaps();
  return sheet;
}

Sheet sentences_sheet(const Survey& survey) {
  Sheet sheet{"Sentences", {"case", "status", "reason", "number", "sentence", "tokens", "latency (ms)", "answer"}};
  for (const auto part : protocol::kPartNames) sheet.headers.push_back(fmt::format("{} (ms)", part));
  sheet.headers.insert(sheet.headers.end(), {"latency 95% low (ms)", "latency 95% high (ms)", "output tokens"});
  for (const auto name : protocol::kGenerationNames) sheet.headers.push_back(spaced(name) + " (ms)");
  sheet.headers.insert(sheet.headers.end(), {"reference", "reference's rank"});
  for (const auto& entry : survey.entries) {
    const auto start = row_start(*entry.result);
    if (entry.result->failure) {
      sheet.rows.emplace_back(start).resize(sheet.headers.size(), gap(""));
      continue;
    }
    for (std::size_t at = 0; const auto& sentence : entry.result->sentences) {
      const auto& [latency, parts, generation] = entry.summary.sentences[at++];
      const auto tokens = sentence.answer.token_ids.size();
      const auto answer = answer_text(sentence.answer.output);
      auto& row = sheet.rows.emplace_back(start);
      row.insert(row.end(),
                 {count(at), or_none(input_text(sentence)), tokens > 0 ? count(tokens) : gap("no tokens reported"),
                  milliseconds(latency->median), answer.empty() ? gap("no answer kept") : or_none(answer)});
      for (const auto name : protocol::kPartNames) {
        const auto part = parts.find(std::string(name));
        row.push_back(part != parts.end() ? milliseconds(part->second) : gap(fmt::format("{} not timed apart", name)));
      }
      add_interval(row, latency, kMilliseconds);
      row.push_back(if_present(sentence.answer.output_tokens, "no output tokens"));
      for (const auto name : protocol::kGenerationNames) {
        const auto time = generation.find(std::string(name));
        row.push_back(time != generation.end() ? milliseconds(time->second) : gap("no " + spaced(name)));
      }
      row.push_back(sentence.reference ? or_none(*sentence.reference) : gap("no reference"));
      row.push_back(if_present(sentence.answer.reference_rank, "no rank"));
    }
  }
  sheet.explain_gaps();
  return sheet;
}

Sheet failures_sheet(const Survey& survey) {
  Sheet sheet{"Failures", {"case", "status", "expected", "message", "it happened", "what to do"}};
  for (const auto& group : group_failures(*survey.run)) {
    for (const auto* result : group.cases) {
      sheet.rows.push_back({{case_name(*result)},
                            {.text = outcome(*result), .mark = mark_of(*result)},
                            {group.expected ? "yes" : "no"},
                            or_none(result->failure->message),
                            {group.pattern},
                            {group.advice}});
    }
  }
  if (sheet.rows.empty()) sheet.notes.emplace_back("No case failed.");
  if (const auto command = rerun_command(survey)) sheet.notes = {command->purpose, command->text};
  for (const auto* result : unexpected_passes(*survey.run))
    sheet.notes.push_back(unexpected_pass_text(case_name(*result), *result));
  return sheet;
}

Sheet machine_sheet(const Survey& survey) {
  Sheet sheet{
      "Machine",
      {"machine", "processor", "CPUs", "usable cores", "memory (GB)", "system", "backend", "versions", "cases"}};
  std::map<std::tuple<record::Machine, std::string, std::string>, std::size_t> counts;
  for (const auto& result : survey.run->cases) {
    if (!result.machine) continue;
    std::string versions;
    if (result.engine) {
      for (const auto& [library, version] : result.engine->versions)
        versions += fmt::format("{}{} {}", versions.empty() ? "" : ", ", library, version);
    }
    if (result.model.info.device) versions += fmt::format("{}{}", versions.empty() ? "" : ", ", device_name(result));
    ++counts[{*result.machine, backend_name(result), versions.empty() ? "not reported" : versions}];
  }
  for (const auto& [key, cases] : counts) {
    const auto& [machine, backend, versions] = key;
    sheet.rows.push_back({or_none(machine.host),
                          or_none(machine.cpu),
                          number(machine.cpus),
                          number(machine.cores),
                          number(static_cast<double>(machine.memory_bytes) / 1e9),
                          or_none(machine.system),
                          {backend},
                          {versions},
                          count(cases)});
  }
  const auto& origin = survey.run->origin;
  sheet.notes = {fmt::format("Measured by wisdom-bench {} at {}.", origin.version, run_name(origin))};
  if (!origin.command.empty()) sheet.notes.push_back(run_command_line(origin));
  return sheet;
}

Sheet samples_sheet(const Survey& survey) {
  Sheet sheet{"Samples", {"case", "sentence number", "process", "pass", "latency (ms)"}};
  for (const auto& result : survey.run->cases) {
    if (result.failure) continue;
    const auto name = case_name(result);
    for (std::size_t sentence = 0; sentence < result.sentences.size(); ++sentence) {
      for (std::size_t process = 0; process < result.processes.size(); ++process) {
        for (std::size_t pass = 1; const auto time : result.sentences[sentence].samples[process]) {
          sheet.rows.push_back({{name},
                                count(sentence + 1),
                                count(process + 1),
                                count(pass++),
                                milliseconds(static_cast<double>(time.count()))});
        }
      }
    }
  }
  return sheet;
}

}  // namespace wisdom::report
