#include "wisdom/inputs/workload.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "built_in.hpp"
#include "media.hpp"
#include "references.hpp"
#include "request_body.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/inputs/tensors.hpp"

namespace wisdom::inputs {
namespace {

std::vector<std::string> typed_texts(const Settings& settings) {
  if (!settings.text.empty()) return settings.text;
  return {built_in_sentences().begin(), built_in_sentences().end()};
}

void add_conversations(std::span<protocol::Input> inputs, std::vector<Conversation> conversations) {
  for (std::size_t at = 0; at < conversations.size(); ++at) {
    std::vector<std::string> texts;
    for (const auto& [role, content] : conversations[at]) texts.insert(texts.end(), {role, content});
    inputs[at].digest = digest(texts);
    inputs[at].messages = std::move(conversations[at]);
  }
}

std::vector<protocol::Input> make_inputs(const Settings& settings, Sources& sources) {
  auto texts = sources.inputs ? std::move(sources.inputs->texts) : typed_texts(settings);
  std::vector<protocol::Input> inputs;
  inputs.reserve(texts.size());
  for (auto& text : texts) inputs.push_back({.text = std::move(text), .tokens = settings.length});
  if (sources.inputs) add_conversations(inputs, std::move(sources.inputs->conversations));
  const auto& seconds = sources.seconds ? sources.seconds->texts : settings.text_pair;
  if (seconds.size() > 1 && seconds.size() != inputs.size()) {
    throw Error(Fault::input,
                fmt::format("--text-pair is given {} times, for {}", seconds.size(), counted(inputs.size(), "input")),
                "Give it once for all of them, or once for each.");
  }
  for (std::size_t at = 0; !seconds.empty() && at < inputs.size(); ++at) inputs[at].pair = seconds[at % seconds.size()];
  return inputs;
}

std::optional<std::string> first_repeated(const std::vector<std::string>& lines) {
  std::unordered_set<std::string_view> seen;
  for (const auto& line : lines) {
    if (!seen.insert(line).second) return line;
  }
  return std::nullopt;
}

}  // namespace

Workload read_workload(const Settings& settings) {
  if (takes_tensors(settings)) return {.inputs = {read_tensor_input(settings)}};
  auto sources = read_sources(settings);
  auto workload = settings.files.empty() ? Workload{make_inputs(settings, sources)} : read_media(settings);
  workload.open = !sources.inputs && settings.text.empty() && settings.files.empty() && !has_pairs(settings) &&
                  !settings.length && !sources.references && !sources.candidates && !settings.chat;
  if (workload.has_conversations() && (settings.length || has_pairs(settings))) {
    throw Error(Fault::input,
                fmt::format("--{} cannot apply to a conversation", settings.length ? "length" : "text-pair"),
                "Leave it out, or name one text of each with --column, as in messages.0.content.");
  }
  if (settings.task == settings::kZeroShotTask && !sources.candidates) {
    workload.candidates = built_in_labels();
    workload.notes.emplace_back("The labels are built-in ones; --candidates gives your own.");
  }
  for (const auto* entries : {&sources.inputs, &sources.seconds, &sources.candidates, &sources.references}) {
    if (!*entries) continue;
    for (const auto& warning : (*entries)->warnings) {
      if (std::ranges::count(workload.warnings, warning) == 0) workload.warnings.push_back(warning);
    }
  }
  if (sources.candidates) workload.candidates = std::move(sources.candidates->texts);
  if (settings.candidate_count && std::cmp_less(*settings.candidate_count, workload.candidates.size())) {
    workload.candidates.resize(static_cast<std::size_t>(*settings.candidate_count));
  }
  if (const auto repeated = first_repeated(workload.candidates)) {
    workload.warnings.push_back(fmt::format("{} lists \"{}\" more than once, so its copies share its score.",
                                            *settings.candidates, clip(*repeated, 40)));
  }
  if (sources.references) add_references(settings, sources, workload);
  if (settings.body) add_request_body(settings, workload);
  return workload;
}

std::shared_ptr<const Workload> fit_workload(std::shared_ptr<const Workload> workload,
                                             const protocol::ModelInfo& model) {
  if (!model.takes) return workload;
  const auto& wanted = *model.takes;
  const bool wants_files = wanted == protocol::kImage || wanted == protocol::kAudio;
  if (workload->open && wanted == protocol::kPairs) {
    auto pairs = built_in_pairs();
    pairs.body = workload->body;
    return std::make_shared<Workload>(std::move(pairs));
  }
  if (workload->open && wants_files) return std::make_shared<Workload>(generated_media(wanted));
  if (wants_files ? workload->medium == wanted : !workload->medium) return workload;
  const auto plural = [](std::string_view kind) {
    return kind == protocol::kImage ? "images" : kind == protocol::kAudio ? "audio" : "text";
  };
  throw Error(Fault::unsuited,
              fmt::format("this model takes {}, not {}", plural(wanted), plural(workload->medium.value_or(""))),
              wants_files ? fmt::format("Give it {} with --files, or leave out all flags for inputs.", plural(wanted))
                          : "Leave out --files, and give it texts with --sentences or --text.");
}

std::vector<protocol::Batch> make_batches(std::span<const protocol::Input> inputs, std::size_t size) {
  std::vector<protocol::Batch> batches;
  for (std::size_t first = 0; first < inputs.size(); first += size) {
    auto& batch = batches.emplace_back();
    for (std::size_t member = first; member < first + size; ++member) batch.push_back(inputs[member % inputs.size()]);
  }
  return batches;
}

}  // namespace wisdom::inputs
