#include "measuring.hpp"

#include <fmt/format.h>

#include "progress.hpp"
#include "verdict.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/settings/options.hpp"
#include "wisdom/system/repository.hpp"

namespace wisdom::cli {

std::vector<Flag> setting_flags(settings::Use command, const std::vector<Flag>& more) {
  std::vector<Flag> flags;
  for (const auto& option : settings::options()) {
    Flag flag{fmt::format("--{}", option.name),
              std::string(option.placeholder),
              std::string(option.help),
              option.is_list() ? Times::any : Times::at_most_once,
              option.group,
              !option.is_for(command),
              backends::choices_of(option)};
    flag.is_setting = true;
    if (option.name == "budget") flag.keys = figure_keys();
    if (flag.refused)
      flag.help = command == settings::Use::suite ? "Set it in the suite file." : "Leave it out, or use it with run.";
    if (std::ranges::count(more, flag.name, &Flag::name) == 0) flags.push_back(std::move(flag));
  }
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

std::vector<std::string_view> workload_keys(settings::Use command) {
  std::vector<std::string_view> keys;
  for (const auto& option : settings::options()) {
    if (option.role == settings::Role::workload && option.is_for(command)) keys.push_back(option.name);
  }
  return keys;
}

Settings read_settings(const Arguments& arguments) {
  Settings settings;
  for (const auto& option : settings::options()) {
    for (const auto& value : arguments.all(fmt::format("--{}", option.name)))
      backends::assign_checked(settings, option.name, value);
  }
  return settings;
}

void require_model(const Settings& settings) {
  try {
    auto first = settings;
    if (!settings.worker) first.backend = backends::candidates(settings).front().name;
    backends::fetch(first, console_progress());
  } catch (const Error& error) {
    if (error.fault() == Fault::model_missing || error.fault() == Fault::input) throw;
  }
}

record::Origin origin_of(const Arguments& arguments) {
  record::Origin origin{.version = WISDOM_VERSION, .started = record::timestamp(), .command = {"wisdom-bench"}};
  for (const auto& word : arguments.words) origin.command.push_back(record::without_credentials(word));
  origin.commit = system::commit_at(".");
  return origin;
}

}  // namespace wisdom::cli
