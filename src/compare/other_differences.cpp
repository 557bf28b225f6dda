#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "differences.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::compare {
namespace {

using record::Case;
using Notes = std::vector<std::string>;

constexpr std::size_t kMostNamed = 8;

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

std::string some_of(std::span<const std::string> names) {
  const auto shown = names.first(std::min(names.size(), kMostNamed));
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     shown.size() < names.size() ? fmt::format(" and {} more", names.size() - shown.size()) : "");
}

void note_list(std::string_view what, std::span<const std::string> names, Notes& notes) {
  if (!names.empty()) notes.push_back(fmt::format("{}: {}", what, some_of(names)));
}

void note_packages(const Case& before, const Case& after, Notes& notes) {
  Notes added;
  Notes gone;
  for (const auto& [name, version] : after.imported->packages) {
    const auto earlier = before.imported->packages.find(name);
    if (earlier == before.imported->packages.end()) {
      added.push_back(fmt::format("{} {}", name, version));
    } else if (earlier->second != version) {
      // The engine may have told of it, by its module's name.
      const auto start = fmt::format("{}: ", name);
      const auto is_told = [&](const std::string& note) { return replace_all(note, "_", "-").starts_with(start); };
      if (std::ranges::none_of(notes, is_told))
        notes.push_back(fmt::format("{}: {} → {}", name, earlier->second, version));
    }
  }
  for (const auto& [name, version] : before.imported->packages) {
    if (!after.imported->packages.contains(name)) gone.push_back(name);
  }
  note_list("newly imported", added, notes);
  note_list("no longer imported", gone, notes);
}

void note_code(const Case& before, const Case& after, Notes& notes) {
  std::set<std::string_view> known;
  for (const auto& module : before.imported->modules) known.insert(module.digest);
  Notes changed;
  for (const auto& module : after.imported->modules) {
    if (!known.contains(module.digest)) changed.push_back(module.name);
  }
  note_list("code that changed", changed, notes);
}

void note_model(const Case& before, const Case& after, Notes& notes) {
  if (before.model.commit && after.model.commit && before.model.commit != after.model.commit)
    notes.push_back(fmt::format("the model's revision: {:.12} → {:.12}", *before.model.commit, *after.model.commit));
  if (identities(before, "weights") != identities(after, "weights")) notes.emplace_back("the weights are new");
  // An older record lists fewer of these files.
  const auto described = identities(before, "description");
  if (before.model.reading == after.model.reading ? described != identities(after, "description")
                                                  : !std::ranges::includes(identities(after, "description"), described))
    notes.emplace_back("the config or tokenizer files are new");
  Notes changed;
  for (const auto& file : after.model.files) {
    const auto earlier = std::ranges::find(before.model.files, file.name, &record::ModelFile::name);
    if (earlier != before.model.files.end() && earlier->identity != file.identity) changed.push_back(file.name);
  }
  note_list("model files that changed", changed, notes);
}

}  // namespace

Notes other_differences(const Case& before, const Case& after) {
  Notes notes;
  const auto settings = [](const Case& result) {
    return settings_but(result, [](const settings::Option& option) {
      return !option.aspect.empty() && !option.has(settings::Trait::always_noted);
    });
  };
  note_changes(settings(before), settings(after), notes);
  if (before.engine && after.engine && before.engine->name == after.engine->name)
    note_changes(before.engine->versions, after.engine->versions, notes);
  if (before.imported && after.imported) {
    note_packages(before, after, notes);
    note_code(before, after, notes);
  }
  if (before.environment && after.environment) note_changes(*before.environment, *after.environment, notes);
  if (before.machine && after.machine)
    note_changes({{"system", before.machine->system}}, {{"system", after.machine->system}}, notes);
  const auto& old_driver = before.model.info.driver;
  const auto& new_driver = after.model.info.driver;
  if (old_driver && new_driver) note_changes({{"driver", *old_driver}}, {{"driver", *new_driver}}, notes);
  if (before.body_digest != after.body_digest) notes.emplace_back("what --body holds is new");
  if (before.prompt_seed != after.prompt_seed) {
    notes.emplace_back(before.prompt_seed && after.prompt_seed
                           ? "the prompts had other prefixes, so the answers are not compared; `ab` does that"
                           : "only one side's prompts had prefixes, so the answers are not compared");
  }
  note_model(before, after, notes);
  return notes;
}

}  // namespace wisdom::compare
