#include "wisdom/settings/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/digest.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::settings {
namespace {

// Stored ids hold these spellings.
std::optional<std::string> spell(const std::string& value) { return value; }
std::optional<std::string> spell(int value) { return std::to_string(value); }
std::optional<std::string> spell(bool value) { return value ? "true" : "false"; }

std::optional<std::string> spell(Duration value) {
  return fmt::format("{}ms", std::chrono::duration<double, std::milli>(value).count());
}

std::optional<std::string> spell(const std::vector<std::string>& values) {
  return values.empty() ? std::nullopt : std::optional(fmt::format("#{:.8}", digest(values)));
}

template <class T>
std::optional<std::string> spell(const std::optional<T>& value) {
  return value ? spell(*value) : std::nullopt;
}

/// The first of these that is set stands for the case.
constexpr std::array kSubjects{&Settings::model, &Settings::script, &Settings::worker, &Settings::serve,
                               &Settings::url};

auto find_subject(const Settings& settings) {
  return std::ranges::find_if(kSubjects, [&](auto field) { return (settings.*field).has_value(); });
}

}  // namespace

bool is_attached(const Settings& settings) { return settings.url && !settings.serve; }

bool has_pairs(const Settings& settings) { return settings.pairs || !settings.text_pair.empty(); }

const std::optional<std::string>& input_file(const Settings& settings) {
  return settings.pairs ? settings.pairs : settings.sentences;
}

bool starts_cold(const Settings& settings) { return settings.cache != "warm"; }

bool has_references(const Settings& settings) { return settings.references || settings.reference_column; }

bool has_subject(const Settings& settings) { return find_subject(settings) != kSubjects.end(); }

const std::string& subject(const Settings& settings) { return *(settings.**find_subject(settings)); }

SettingTexts workload_of(const Settings& settings) {
  SettingTexts workload;
  for (const auto& option : options()) {
    if (option.role != Role::workload || (option.has(Trait::unspelt_if_off) && !is_set(settings, option))) continue;
    auto text = std::visit([&](auto field) { return spell(settings.*field); }, option.field);
    if (text && option.has(Trait::spelt_out))
      text = fmt::format("{}", fmt::join(settings.*std::get<std::vector<std::string> Settings::*>(option.field), " "));
    if (text) workload.emplace(option.name, option.has(Trait::column) ? lower(*text) : *text);
  }
  return workload;
}

std::string case_id(const Settings& settings) {
  std::string id = subject(settings);
  for (const auto& [name, value] : workload_of(settings)) {
    if (settings.given.contains(name) && option_named(name).field != Option::Field(*find_subject(settings)))
      id += fmt::format(" {}={}", name, value);
  }
  return id;
}

}  // namespace wisdom::settings
