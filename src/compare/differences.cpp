#include "differences.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/digest.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/quality/agreement.hpp"
#include "wisdom/record/summary.hpp"

namespace wisdom::compare {
namespace {

using record::Case;

struct Aspect {
  std::string_view name;
  std::vector<std::string_view> keys;  ///< The settings that decide it.
  std::string (*describe)(const Case&);
};

std::string describe_inputs(const Case& result) {
  std::vector<std::string> texts;
  texts.reserve(result.sentences.size());
  for (const auto& sentence : result.sentences) {
    texts.push_back(sentence.text);
    if (sentence.pair) texts.push_back(*sentence.pair);
  }
  const auto count = result.sentences.size();
  auto text = fmt::format("{} #{:.8}", counted(count, texts.size() > count ? "pair" : "sentence"), digest(texts));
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
  return cache_state(result) + (result.settings.revalidate ? " with --revalidate" : "");
}

std::string describe_idle(const Case& result) {
  return result.settings.idle ? workload_of(result.settings).at("idle") : "no pause";
}

const std::vector<Aspect> aspects{
    {"inputs",
     {"sentences", "text", "pairs", "text-pair", "candidates", "column", "pair-column", "candidate-column", "input",
      "shape", "length", "candidate-count"},
     describe_inputs},
    {"hardware", {"device"}, describe_hardware},
    {"device", {"device"}, [](const Case& result) { return result.settings.device; }},
    {"threads", {"threads"}, [](const Case& result) { return std::to_string(result.settings.threads.value_or(0)); }},
    {"batch", {"batch"}, [](const Case& result) { return std::to_string(result.settings.batch); }},
    {"cache", {"cache", "revalidate"}, describe_cache},
    {"idle", {"idle"}, describe_idle},
};

std::multiset<std::string> identities(const Case& result, std::string_view role) {
  std::multiset<std::string> found;
  for (const auto& file : result.model.files) {
    if (file.role == role) found.insert(file.identity);
  }
  return found;
}

/// The workload settings, less those named and those that only say where in a file the texts are.
Json settings_but(const Case& result, std::initializer_list<std::string_view> left_out) {
  Json settings = result.settings;
  for (const auto& option : protocol::options()) {
    if (option.role != protocol::Role::workload || option.name.ends_with("column") ||
        std::ranges::count(left_out, option.name) > 0)
      settings.erase(option.name);
  }
  return settings;
}

void note_changes(const Json& before, const Json& after, std::vector<std::string>& notes) {
  const auto shown = [](const Json& object, const std::string& key) {
    const auto value = object.value(key, Json("none"));
    return value.is_string() ? value.get<std::string>() : dump_json(value);
  };
  auto both = before;
  both.update(after);
  for (const auto& [key, value] : both.items()) {
    if (shown(before, key) != shown(after, key))
      notes.push_back(fmt::format("{}: {} → {}", key, shown(before, key), shown(after, key)));
  }
}

/// The label of the first token on which it disagrees with `other`.
std::string describe_tokens(const protocol::Output& output, const protocol::Output& other) {
  if (output.token_labels.size() != other.token_labels.size()) return counted(output.token_labels.size(), "token");
  const auto at = quality::first_differing_token(output, other).value_or(0);
  return fmt::format("({} {:.4f} on token {})", clip(output.token_labels[at], 40), output.token_scores[at], at + 1);
}

std::string describe(const protocol::Output& output, const protocol::Output& other) {
  constexpr std::size_t kShown = 3;
  if (!output.token_labels.empty()) return describe_tokens(output, other);
  if (output.text) return fmt::format("\"{}\"", clip(*output.text, 120));
  if (!output.vector.empty()) {
    return fmt::format("[{:.4f}, …]",
                       fmt::join(std::span(output.vector).first(std::min(output.vector.size(), kShown)), ", "));
  }
  std::vector<std::string> labels;
  for (std::size_t at = 0; at < std::min(output.labels.size(), kShown); ++at) {
    labels.push_back(fmt::format("{} {:.4f}", clip(output.labels[at], 40), output.scores[at]));
  }
  return fmt::format("({})", fmt::join(labels, ", "));
}

}  // namespace

std::span<const std::string_view> aspect_names() {
  static const auto names = [] {
    std::vector<std::string_view> all;
    all.reserve(aspects.size());
    for (const auto& aspect : aspects) all.push_back(aspect.name);
    return all;
  }();
  return names;
}

std::vector<Obstacle> find_obstacles(const Case& before, const Case& after, std::span<const std::string> tested_keys) {
  std::vector<Obstacle> obstacles;
  for (const auto& [name, keys, describe_aspect] : aspects) {
    const auto one = describe_aspect(before);
    const auto other = describe_aspect(after);
    if (one == other) continue;
    obstacles.push_back({name, fmt::format("{}: {} → {}", name, one, other),
                         std::ranges::find_first_of(keys, tested_keys) != keys.end()});
  }
  return obstacles;
}

std::vector<std::string> other_differences(const Case& before, const Case& after) {
  std::vector<std::string> notes;
  const auto settings = [](const Case& result) {
    return settings_but(result, {"sentences", "text", "pairs", "text-pair", "candidates", "device", "threads", "batch",
                                 "cache", "revalidate", "idle"});
  };
  note_changes(settings(before), settings(after), notes);
  if (before.engine && after.engine && before.engine->name == after.engine->name) {
    note_changes(before.engine->versions, after.engine->versions, notes);
  }
  const auto& old_driver = before.model.info.driver;
  const auto& new_driver = after.model.info.driver;
  if (old_driver && new_driver) note_changes({{"driver", *old_driver}}, {{"driver", *new_driver}}, notes);
  if (identities(before, "weights") != identities(after, "weights")) notes.emplace_back("the weights are new");
  if (identities(before, "description") != identities(after, "description"))
    notes.emplace_back("the config or tokenizer files are new");
  return notes;
}

bool owes_same_answers(const Case& before, const Case& after) {
  // Where the files are, which build of a worker runs and how fast it may go all have no say in an answer.
  const auto settings = [](const Case& result) {
    return settings_but(result, {"model", "revision", "sentences", "text", "pairs", "text-pair", "candidates",
                                 "references", "data", "bpe-codes", "sentencepiece-model", "nonbreaking-prefixes",
                                 "worker", "threads", "cache", "revalidate", "idle"});
  };
  const auto weights = identities(before, "weights");
  return !weights.empty() && weights == identities(after, "weights") && before.candidates == after.candidates &&
         settings(before) == settings(after) && before.settings.worker.has_value() == after.settings.worker.has_value();
}

std::optional<std::string> changed_answer(const Case& before, const Case& after) {
  const auto agreement = quality::agreement(before, after);
  if (!agreement.first) return std::nullopt;
  const auto& [text, one, other] = *agreement.first;
  const auto cosine = quality::cosine(one, other);
  return fmt::format("{} of {} changed: for \"{}\", from {} to {}{}", agreement.differing,
                     counted(agreement.compared, "answer"), text, describe(one, other), describe(other, one),
                     cosine ? fmt::format(", a cosine of {:.5f}", *cosine) : "");
}

}  // namespace wisdom::compare
