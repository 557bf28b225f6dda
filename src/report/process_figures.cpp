#include "process_figures.hpp"

#include "wisdom/record/figures.hpp"

namespace wisdom::report {
namespace {

/// The record's figures leave out the processes that lack them, which loses the others' indices.
record::Case alone(const record::Case& result, std::size_t process) {
  record::Case part{.settings = {.batch = result.settings.batch}, .processes = {result.processes[process]}};
  for (const auto& sentence : result.sentences) {
    auto& copy = part.sentences.emplace_back(record::Sentence{
        .answer = {.output_tokens = sentence.answer.output_tokens}, .samples = {sentence.samples[process]}});
    for (const auto& [name, times] : sentence.generation) {
      if (times.size() == result.processes.size()) copy.generation[name] = {times[process]};
    }
  }
  return part;
}

/// The same names in the same order, whatever the case.
std::vector<std::pair<std::string, stats::Values>> named_times(const record::Case& result) {
  std::vector<std::pair<std::string, stats::Values>> named{{"load", load_times(result)},
                                                           {"first_answer", first_answer_times(result)},
                                                           {"sentence_latency", sentence_latencies(result)}};
  for (const auto stage : protocol::kStages)
    named.emplace_back("stage/" + std::string(name_of(stage)), stage_times(result, stage));
  for (const auto name : protocol::kGenerationNames) named.emplace_back(name, generation_times(result, name));
  named.emplace_back("mean_token", mean_token_times(result));
  return named;
}

}  // namespace

std::vector<ProcessFigure> process_figures(const record::Case& result) {
  std::vector<ProcessFigure> figures;
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    const auto named = named_times(alone(result, process));
    figures.resize(named.size());
    for (std::size_t at = 0; const auto& [name, values] : named) {
      auto& figure = figures[at++];
      figure.name = name;
      if (!values.empty()) figure.ns[process] = values.front();
    }
  }
  std::erase_if(figures, [](const ProcessFigure& figure) { return figure.ns.empty(); });
  return figures;
}

}  // namespace wisdom::report
