#include "matrix.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/suggestion.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/settings/options.hpp"
#include "wisdom/suite/plan.hpp"

namespace wisdom::suite {
namespace {

/// A list of lists is an axis even for a setting whose value is a list.
bool is_axis(const settings::Option& option, const Json& value) {
  return value.is_array() && (!option.is_list() || value.empty() || value.front().is_array());
}

bool runs_a_script(const Json& backend) {
  return backend.is_string() &&
         backends::named(backend.get_ref<const std::string&>()).can(backends::Capability::script);
}

std::string as_typed(std::string_view key, const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());  // 8.0 is 8.
  if (value.is_number() || value.is_boolean()) return dump_json(value);
  throw Error(Fault::input, fmt::format("\"{}\" cannot be {}", key, clip(dump_json(value), 60)),
              "Give a text, a number, or a list of those.");
}

}  // namespace

void check_keys(const Json& object, std::span<const std::string_view> others,
                std::span<const settings::Option> options) {
  if (!object.is_object())
    throw Error(Fault::input, fmt::format("{} stands where an object belongs", clip(dump_json(object), 60)),
                "See docs/suites.md.");
  std::vector known(others.begin(), others.end());
  std::ranges::transform(options, std::back_inserter(known), &settings::Option::name);
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(known, key) > 0) continue;
    auto advice = did_you_mean(key, known);
    if (advice.empty()) advice = "The keys are listed in docs/suites.md.";
    const bool misplaced = options.empty() && std::ranges::count(settings::options(), key, &settings::Option::name) > 0;
    throw Error(Fault::input, fmt::format("there is no key \"{}\"", clip(key, 60)),
                misplaced ? R"(A setting belongs in "defaults" or in one of the "cases".)" : advice);
  }
}

Json with_defaults(const Json& entry, Json defaults) {
  for (const auto& option : settings::options()) {
    const auto value = entry.find(option.name);
    if (value == entry.end() || value->is_null()) continue;
    // A script among the defaults still serves an entry that names its back end.
    if (option.name == "backend" && std::ranges::any_of(*value, runs_a_script)) continue;
    for (const auto rival : option.rivals) defaults.erase(rival);
  }
  auto merged = Json::object();
  merged.merge_patch(defaults);
  merged.merge_patch(entry);
  // What the defaults say about a file goes with the file.
  for (const auto& option : settings::options()) {
    if (std::empty(option.describes) || entry.contains(option.name)) continue;
    if (std::ranges::none_of(option.describes, [&](auto file) { return merged.contains(file); }))
      merged.erase(option.name);
  }
  return merged;
}

std::size_t count_combinations(const Json& entry, std::size_t most) {
  double count = 1;
  for (const auto& option : settings::options()) {
    if (!entry.contains(option.name) || !is_axis(option, entry[option.name])) continue;
    if (entry[option.name].empty())
      throw Error(Fault::input, fmt::format("\"{}\" is an empty list", option.name),
                  "Give it a value, or leave it out.");
    count *= static_cast<double>(entry[option.name].size());
  }
  if (count > static_cast<double>(most)) {
    throw Error(Fault::input, fmt::format("there are more cases than the limit of {}", kMostCases),
                "Split them into several suites.");
  }
  return static_cast<std::size_t>(count);
}

std::vector<Json> combinations(const Json& entry) {
  std::vector<std::pair<std::string_view, Json>> axes;
  for (const auto& option : settings::options()) {
    if (!entry.contains(option.name)) continue;
    const auto& value = entry[option.name];
    axes.emplace_back(option.name, is_axis(option, value) ? value : Json::array({value}));
  }
  std::vector<Json> all(count_combinations(entry, kMostCases), Json::object());
  auto stride = all.size();
  for (const auto& [name, values] : axes) {
    stride /= values.size();
    for (std::size_t at = 0; at < all.size(); ++at) all[at][name] = values[at / stride % values.size()];
  }
  return all;
}

Settings read_combination(const Json& combination) {
  Settings settings;
  for (const auto& [key, value] : combination.items()) {
    const bool list = value.is_array() && settings::option_named(key).is_list();
    for (const auto& one : list ? value : Json::array({value}))
      backends::assign_checked(settings, key, as_typed(key, one));
  }
  return settings;
}

Pattern::Pattern(const Json& pattern) {
  for (const auto& [key, value] : pattern.items()) {
    for (const auto& choice : combinations(Json{{key, value}}))
      choices_[key].insert(Json(read_combination(choice)).at(key));
  }
}

bool Pattern::matches(const Json& settings) const {
  return std::ranges::all_of(
      choices_, [&](const auto& choice) { return choice.second.contains(settings.value(choice.first, Json())); });
}

}  // namespace wisdom::suite
