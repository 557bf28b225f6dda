#include "render/csv.hpp"

#include <cmath>

#include <fmt/format.h>

#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/report/exports.hpp"

namespace wisdom::report {
namespace {

constexpr std::string_view kHeader = "case,status,generated,process,figure,value,unit,sentence,tokens,text\r\n";

bool is_by_process(const metrics::Metric& metric) {
  return metric.is_median() && (metric.is_time() || metric.quantity == metrics::Quantity::size);
}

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
  for (const auto* metric : metrics::exported_metrics()) {
    const auto estimate = is_by_process(*metric) ? std::nullopt : metric->estimate(result);
    if (!estimate) continue;
    const double value = metric->is_time() ? std::round(estimate->median) : estimate->median;
    add_once(metric->export_name, value, metric->units().symbol, ",,");
  }
  for (const auto* metric : metrics::exported_metrics()) {
    for (std::size_t process = 0; is_by_process(*metric) && process < result.processes.size(); ++process) {
      if (const auto value = metric->of_process(result, process))
        add(process, metric->export_name, *value, metric->units().symbol);
    }
  }
  for (std::size_t number = 1; const auto& sentence : result.sentences) {
    const auto length = sentence.answer.tokens();
    const auto columns =
        fmt::format("{},{},{}", number++, length == 0 ? "" : std::to_string(length), csv_field(input_text(sentence)));
    for (std::size_t process = 0; process < sentence.samples.size(); ++process) {
      const auto& samples = sentence.samples[process];
      if (!samples.empty()) add(process, "sentence", stats::median(metrics::in_ns(samples)), "ns", columns);
    }
    for (const auto name : protocol::kGenerationNames) {
      const auto times = sentence.generation.find(std::string(name));
      if (times == sentence.generation.end() || times->second.size() != result.processes.size()) continue;
      for (std::size_t process = 0; const auto ns : metrics::in_ns(times->second))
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
