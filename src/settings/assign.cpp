#include <charconv>

#include <fmt/format.h>

#include "wisdom/core/suggestion.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::settings {
namespace {

Error bad_setting(const Option& option, std::string_view value, std::string_view advice) {
  return bad_value(fmt::format("--{}", option.name), value, advice);
}

void parse(const Option& option, std::string_view text, std::string& value) {
  if (trim(text).empty()) throw bad_setting(option, text, "Give it a value, or leave the flag out.");
  if (!std::empty(option.choices)) check_choice(option.name, text, option.choices);
  value = text;
}

void parse(const Option& option, std::string_view text, int& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 1 || value > option.most) {
    throw bad_setting(option, text, fmt::format("Give a whole number from 1 to {}.", option.most));
  }
}

void parse(const Option& option, std::string_view text, bool& value) {
  if (text != "true" && text != "false") throw bad_setting(option, text, "Give true or false.");
  value = text == "true";
}

void parse(const Option& option, std::string_view text, Duration& value) {
  const auto duration = parse_duration(text);
  if (!duration) throw bad_setting(option, text, "Give a duration such as 90s, 20m or plain seconds.");
  value = *duration;
}

template <class T>
void parse(const Option& option, std::string_view text, std::optional<T>& value) {
  parse(option, text, value.emplace());
}

void parse(const Option& option, std::string_view text, std::vector<std::string>& values) {
  parse(option, text, values.emplace_back());
}

}  // namespace

const Option& option_named(std::string_view name) {
  const auto found = std::ranges::find(options(), name, &Option::name);
  if (found != options().end()) return *found;
  std::vector<std::string_view> names;
  for (const auto& option : options()) names.push_back(option.name);
  const auto guess = did_you_mean(name, names);
  throw Error(Fault::input, fmt::format("there is no setting called \"{}\"", name),
              guess.empty() ? "Name a flag of wisdom-bench run --help, without its dashes." : guess);
}

void check_choice(std::string_view name, std::string_view value, std::span<const std::string_view> choices) {
  if (std::ranges::count(choices, value) > 0) return;
  throw bad_value(fmt::format("--{}", name), value, choose_from(value, choices));
}

bool is_set(const Settings& settings, const Option& option) {
  static const Settings defaults;
  return std::visit([&](auto field) { return settings.*field != defaults.*field; }, option.field);
}

const Option* first_not_for(const Settings& settings, Use use) {
  for (const auto& option : options()) {
    if (!option.is_for(use) && is_set(settings, option)) return &option;
  }
  return nullptr;
}

void reset(Settings& settings, std::string_view name) {
  std::visit([&](auto field) { settings.*field = Settings().*field; }, option_named(name).field);
  settings.given.erase(std::string(name));
}

void assign(Settings& settings, std::string_view name, std::string_view value) {
  const auto& option = option_named(name);
  if (find_invalid_utf8(value)) throw bad_setting(option, value, "It isn't UTF-8. Use a UTF-8 locale and file names.");
  std::visit([&](auto field) { parse(option, value, settings.*field); }, option.field);
  settings.given.emplace(name);
}

}  // namespace wisdom::settings
