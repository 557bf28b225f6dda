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

}  // namespace

std::vector<ProcessFigure> process_figures(const record::Case& result) {
  std::vector<ProcessFigure> figures{{"load"}, {"first_answer"}, {"sentence_latency"}};
  for (const auto stage : protocol::kStages) figures.push_back({"stage/" + std::string(name_of(stage))});
  for (const auto name : protocol::kGenerationNames) figures.push_back({std::string(name)});
  figures.push_back({"mean_token"});
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    const auto part = alone(result, process);
    std::vector values{load_times(part), first_answer_times(part), sentence_latencies(part)};
    for (const auto stage : protocol::kStages) values.push_back(stage_times(part, stage));
    for (const auto name : protocol::kGenerationNames) values.push_back(generation_times(part, name));
    values.push_back(mean_token_times(part));
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (!values[index].empty()) figures[index].ns[process] = values[index].front();
    }
  }
  std::erase_if(figures, [](const ProcessFigure& figure) { return figure.ns.empty(); });
  return figures;
}

}  // namespace wisdom::report
