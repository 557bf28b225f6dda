#include "measuring.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "console.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/files.hpp"

namespace wisdom::cli {

std::vector<Flag> setting_flags(const std::vector<Flag>& more) {
  std::vector<Flag> flags;
  for (const auto& option : protocol::options()) {
    const bool list = std::holds_alternative<std::vector<std::string> protocol::Settings::*>(option.field);
    auto help = std::string(option.help);
    if (!option.choices.empty()) help += fmt::format(": {}", fmt::join(option.choices, ", "));
    flags.push_back({fmt::format("--{}", option.name), std::string(option.placeholder), help,
                     list ? Times::any : Times::at_most_once});
  }
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

protocol::Settings read_settings(const Arguments& arguments) {
  protocol::Settings settings;
  for (const auto& option : protocol::options()) {
    for (const auto& value : arguments.all(fmt::format("--{}", option.name))) assign(settings, option.name, value);
  }
  return settings;
}

runner::Observer console_observer() { return {.download = show_download, .activity = show_activity}; }

void require_model(const protocol::Settings& settings) {
  try {
    runner::fetch(settings, show_download);
  } catch (const Error& error) {
    if (error.fault() == Fault::model_missing || error.fault() == Fault::input) throw;
  }
}

record::Origin origin_of(const Arguments& arguments) {
  record::Origin origin{.version = WISDOM_VERSION, .started = record::timestamp(), .command = {"wisdom-bench"}};
  origin.command.insert(origin.command.end(), arguments.words.begin(), arguments.words.end());
  return origin;
}

record::Run save(const record::Run& run, const fs::path& folder) {
  write_run(run, folder / record::kFileName);
  // From the file, so that the reports hold nothing that it doesn't, such as a credential.
  auto saved = record::read_run(folder);
  report::write_reports(saved, folder);
  return saved;
}

}  // namespace wisdom::cli
