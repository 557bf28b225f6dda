#include <array>

#include <fmt/format.h>

#include "csv_field.hpp"
#include "process_figures.hpp"
#include "wisdom/record/figures.hpp"
#include "wisdom/record/metrics.hpp"
#include "wisdom/report/exports.hpp"

namespace wisdom::report {
namespace {

constexpr std::string_view kHeader = "case,status,generated,process,figure,value,unit,sentence,tokens,text\r\n";

void add_case(std::string& csv, const record::Case& result) {
  const auto start = fmt::format("{},{},{}", csv_field(result.id), name_of(result.status), result.model.generated);
  if (result.status != record::Status::ok) {
    csv += start + ",,,,,,,\r\n";
    return;
  }
  const auto add = [&](std::size_t process, std::string_view figure, double value, std::string_view unit,
                       std::string_view sentence = ",,") {
    csv += fmt::format("{},{},{},{:.0f},{},{}\r\n", start, process + 1, figure, value, unit, sentence);
  };
  const auto add_once = [&](std::string_view figure, double value, std::string_view unit, std::string_view sentence) {
    csv += fmt::format("{},,{},{},{},{}\r\n", start, figure, value, unit, sentence);
  };
  constexpr std::array kUnits{"ns", "tokens/s", "tokens", "points", "share", "rank"};
  for (const auto& [metric, estimate] : readings(result)) {
    if (metric->scale != record::Scale::time)
      add_once(metric->key, estimate.median, kUnits[static_cast<std::size_t>(metric->scale)], ",,");
  }
  for (const auto& figure : process_figures(result)) {
    for (const auto& [process, ns] : figure.ns) add(process, figure.name, ns, "ns");
  }
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    const auto& peak = result.processes[process].peak_rss_bytes;
    if (peak) add(process, "peak_rss", static_cast<double>(*peak), "bytes");
    const auto& on_gpu = result.processes[process].peak_device_bytes;
    if (on_gpu) add(process, "peak_device", static_cast<double>(*on_gpu), "bytes");
  }
  for (std::size_t number = 1; const auto& sentence : result.sentences) {
    const auto& ids = sentence.answer.token_ids;
    const auto columns = fmt::format("{},{},{}", number++, ids.empty() ? "" : std::to_string(ids.size()),
                                     csv_field(input_text(sentence)));
    for (std::size_t process = 0; process < sentence.samples.size(); ++process) {
      const auto& samples = sentence.samples[process];
      if (!samples.empty()) add(process, "sentence", stats::median(record::in_ns(samples)), "ns", columns);
    }
    for (const auto name : protocol::kGenerationNames) {
      const auto times = sentence.generation.find(std::string(name));
      if (times == sentence.generation.end() || times->second.size() != result.processes.size()) continue;
      for (std::size_t process = 0; const auto ns : record::in_ns(times->second))
        add(process++, fmt::format("sentence/{}", name), ns, "ns", columns);
    }
    if (const auto tokens = sentence.answer.output_tokens)
      add_once("sentence/output_tokens", *tokens, "tokens", columns);
    if (const auto rank = sentence.answer.reference_rank) add_once("sentence/reference_rank", *rank, "rank", columns);
  }
}

}  // namespace

std::string to_csv(const record::Run& run) {
  std::string csv(kHeader);
  for (const auto& result : run.cases) add_case(csv, result);
  return csv;
}

}  // namespace wisdom::report
