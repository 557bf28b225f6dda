#include "wisdom/settings/settings.hpp"

#include <fmt/format.h>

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

}  // namespace

bool has_pairs(const Settings& settings) { return settings.pairs || !settings.text_pair.empty(); }

const std::optional<std::string>& input_file(const Settings& settings) {
  return settings.pairs ? settings.pairs : settings.sentences;
}

bool starts_cold(const Settings& settings) { return settings.cache != "warm"; }

bool has_references(const Settings& settings) { return settings.references || settings.reference_column; }

const std::string& subject(const Settings& settings) {
  if (settings.model) return *settings.model;
  return settings.script ? *settings.script : *settings.worker;
}

SettingTexts workload_of(const Settings& settings) {
  SettingTexts workload;
  for (const auto& option : options()) {
    if (option.role != Role::workload || (option.has(Trait::unspelt_if_off) && !is_set(settings, option))) continue;
    if (const auto text = std::visit([&](auto field) { return spell(settings.*field); }, option.field))
      workload.emplace(option.name, option.has(Trait::column) ? lower(*text) : *text);
  }
  return workload;
}

std::string case_id(const Settings& settings) {
  std::string id = subject(settings);
  const std::string_view own_code = settings.script ? "script" : "worker";
  for (const auto& [name, value] : workload_of(settings)) {
    if (settings.given.contains(name) && name != (settings.model ? "model" : own_code))
      id += fmt::format(" {}={}", name, value);
  }
  return id;
}

}  // namespace wisdom::settings
