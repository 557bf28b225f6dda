#include "differences.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/digest.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/metrics/summary.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::compare {
namespace {

using record::Case;

struct Aspect {
  std::string_view name;
  std::string_view of_options;  ///< The `aspect` of the options that decide it.
  std::string (*describe)(const Case&);
};

std::string describe_inputs(const Case& result) {
  std::vector<std::string> texts;
  texts.reserve(result.sentences.size());
  for (const auto& sentence : result.sentences) {
    texts.push_back(sentence.text);
    if (sentence.pair) texts.push_back(*sentence.pair);
    if (sentence.digest) texts.push_back(*sentence.digest);
  }
  const auto count = result.sentences.size();
  const auto* noun = result.medium ? "file" : count > 0 && result.sentences.front().pair ? "pair" : "sentence";
  auto text = fmt::format("{} #{:.8}", counted(count, noun), digest(texts));
  if (result.settings.length) text += fmt::format(" at {} tokens", *result.settings.length);
  for (const auto& shape : result.settings.shape) text += " at " + shape;
  if (const auto& list = result.candidates)
    text += fmt::format(" and {} #{:.8}", counted(list->count, "candidate"), list->digest);
  return text;
}

std::string describe_hardware(const Case& result) {
  if (!result.machine) return "not recorded";
  const auto& device = result.model.info.device;
  return fmt::format("{} with {}{}", result.machine->cpu,
                     counted(static_cast<std::size_t>(result.machine->cores), "core"), device ? " and " + *device : "");
}

std::string describe_cache(const Case& result) {
  return metrics::cache_state(result) + (result.settings.revalidate ? " with --revalidate" : "") +
         (result.settings.prompt_cache ? " with --prompt-cache" : "");
}

std::string describe_idle(const Case& result) {
  return result.settings.idle ? workload_of(result.settings).at("idle") : "no pause";
}

const std::vector<Aspect> aspects{
    {"inputs", "inputs", describe_inputs},
    {"hardware", "device", describe_hardware},
    {"device", "device", [](const Case& result) { return result.settings.device; }},
    {"threads", "threads", [](const Case& result) { return std::to_string(result.settings.threads.value_or(0)); }},
    {"batch", "batch", [](const Case& result) { return std::to_string(result.settings.batch); }},
    {"cache", "cache", describe_cache},
    {"idle", "idle", describe_idle},
};

}  // namespace

std::multiset<std::string> identities(const Case& result, std::string_view role) {
  std::multiset<std::string> found;
  for (const auto& file : result.model.files) {
    if (file.role == role) found.insert(file.identity);
  }
  return found;
}

Json settings_but(const Case& result, bool (*left_out)(const settings::Option&)) {
  Json settings = result.settings;
  for (const auto& option : settings::options()) {
    if (option.role != settings::Role::workload || option.has(settings::Trait::column) || left_out(option))
      settings.erase(option.name);
  }
  return settings;
}

std::span<const std::string_view> aspect_names() {
  static const auto names = [] {
    std::vector<std::string_view> all;
    all.reserve(aspects.size());
    for (const auto& aspect : aspects) all.push_back(aspect.name);
    return all;
  }();
  return names;
}

std::string conditions_of(const Case& result) {
  std::string text;
  for (const auto& aspect : aspects) text += aspect.describe(result) + '\n';
  return text;
}

std::vector<Mismatch> find_mismatches(const Case& before, const Case& after, std::span<const std::string> tested_keys) {
  std::vector<Mismatch> mismatches;
  for (const auto& [name, of_options, describe_aspect] : aspects) {
    const auto one = describe_aspect(before);
    const auto other = describe_aspect(after);
    if (one == other) continue;
    const auto tested = [&](const settings::Option& option) {
      return option.aspect == of_options && std::ranges::count(tested_keys, option.name) > 0;
    };
    mismatches.push_back(
        {name, fmt::format("{}: {} → {}", name, one, other), std::ranges::any_of(settings::options(), tested)});
  }
  return mismatches;
}

std::optional<Correction> correction_since(const Case& before, const Case& after) {
  if (before.model.reading || !after.model.reading) return std::nullopt;
  const auto still_there = [&](const auto& file) { return std::ranges::count(after.model.files, file) > 0; };
  if (!after.model.files.empty() && !std::ranges::all_of(before.model.files, still_there)) return std::nullopt;
  const auto& info = after.model.info;
  auto causes = info.corrections;
  const bool other_task = before.model.info.task && info.task && before.model.info.task != info.task;
  if (after.failure) {
    // Our own workers refuse a model's files before they read its weights.
    const auto& stage = after.failure->stage;
    if (after.status != record::Status::unsupported || after.settings.worker ||
        (stage != "config" && stage != "resolve"))
      return {};
    causes = {std::string(cause_of(after.failure->message))};
  } else if (other_task && before.settings.task == after.settings.task) {
    causes.push_back(fmt::format("its task is {}", *info.task));
  }
  if (causes.empty()) return std::nullopt;
  return Correction{
      fmt::format(
          "the baseline is from a version that did not run this model as its library does ({}); measure a new one",
          fmt::join(causes, "; ")),
      after.failure || other_task || before.settings.backend != after.settings.backend ||
          describe_inputs(before) != describe_inputs(after) ||
          identities(before, "weights") != identities(after, "weights")};
}

bool expects_same_answers(const Case& before, const Case& after) {
  // Where the files are, which build of a worker runs and how fast it may go all have no say in an answer.
  const auto settings = [](const Case& result) {
    return settings_but(result,
                        [](const settings::Option& option) { return option.has(settings::Trait::same_answers); });
  };
  // A reply of its own form may hold an id or a time.
  if (after.settings.api == settings::kJsonApi || before.body_digest != after.body_digest) return false;
  const auto weights = identities(before, "weights");
  return !weights.empty() && weights == identities(after, "weights") && before.candidates == after.candidates &&
         settings(before) == settings(after) && before.settings.worker.has_value() == after.settings.worker.has_value();
}

}  // namespace wisdom::compare
