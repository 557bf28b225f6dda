#include "measuring.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "console.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/files.hpp"

namespace wisdom::cli {

std::vector<Flag> setting_flags(const std::vector<Flag>& more) {
  std::vector<Flag> flags;
  for (const auto& option : protocol::options()) {
    auto help = std::string(option.help);
    if (!option.choices.empty()) help += fmt::format(": {}", fmt::join(option.choices, ", "));
    flags.push_back({fmt::format("--{}", option.name), std::string(option.placeholder), help,
                     option.is_list() ? Times::any : Times::at_most_once});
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
  for (const auto& word : arguments.words) origin.command.push_back(record::without_credentials(word));
  const auto [in_repository, head] =
      runner::run_to_end({{"git", "rev-parse", "--verify", "HEAD"}}, std::chrono::seconds(2));
  if (in_repository) origin.commit = trim(head);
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
