#include "wisdom/cli/execute.hpp"

#include <algorithm>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "command.hpp"
#include "console.hpp"
#include "help.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/core/error.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/hub/credentials.hpp"
#include "wisdom/protocol/server.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/runner/readiness.hpp"

namespace wisdom::cli {
namespace {

void declare(CLI::App& app, const Flag& flag) {
  if (flag.placeholder.empty()) {
    app.add_flag(flag.name)->disable_flag_override();
    return;
  }
  auto* option = app.add_option(flag.name)->type_name(flag.placeholder)->required(flag.is_required());
  if (flag.repeats()) option->take_all();
  if (flag.repeats() && flag.is_positional()) option->expected(1, -1)->allow_extra_args();
}

/// A misspelt flag is told first, since it may be why a required one is missing.
Error parse_failure(const Command& command, const CLI::App& app, const CLI::ParseError& error) {
  const auto see_help = fmt::format("See wisdom-bench {} --help.", command.name);
  for (const auto& word : app.remaining()) {
    if (!word.starts_with('-') || word == "-" || word == "--") continue;
    const auto advice = advice_on_unknown_flag(command, word);
    if (command.takes_others && advice.empty()) continue;
    return {Fault::input, fmt::format("{} has no flag {}", command.name, clip(word.substr(0, word.find('=')), 80)),
            advice, see_help};
  }
  return {Fault::input, error.what(), see_help};
}

std::string version_text() {
  std::string engines;
  for (const auto& name : runner::installed_backends()) {
    engines += fmt::format("{}{}{}", engines.empty() ? "" : ", ", name,
                           backends::named(name).runs_in_python() ? " (Python)" : "");
  }
  return fmt::format("wisdom-bench {}\nengines: {}", WISDOM_VERSION, engines.empty() ? "none" : engines);
}

Exit dispatch(const std::vector<std::string>& words) {
  const bool named = !words.empty() && !words.front().starts_with('-');
  const auto* command = named ? &command_named(words.front()) : &commands().front();
  CLI::App app;
  app.set_version_flag("--version", version_text);
  app.allow_extras(command->takes_others);
  for (const auto& flag : command->flags) declare(app, flag);
  try {
    app.parse(std::vector(words.rbegin(), words.rend() - (named ? 1 : 0)));
  } catch (const CLI::CallForHelp&) {
    print(!named && words.size() == 1 ? overview_help(help_width()) : command_help(*command, help_width()));
    return Exit::ok;
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
    return Exit::ok;
  } catch (const CLI::ParseError& error) {
    throw parse_failure(*command, app, error);
  }
  Arguments arguments{.words = words, .others = app.remaining()};
  for (const auto& flag : command->flags) {
    const auto* option = app.get_option(flag.name);
    if (option->count() == 0) continue;
    if (flag.refused)
      throw Error(Fault::input, fmt::format("{} means nothing to {}", flag.name, command->name), flag.help);
    arguments.values[flag.name] = option->results();
  }
  return command->run(arguments);
}

/// Without allocating.
void say_out_of_memory() {
  std::ignore = write_all(STDERR_FILENO,
                          "error: wisdom-bench ran out of memory\n  Its files are not at fault. Give it more, or use "
                          "fewer inputs, --repeats or cases.\n");
}

/// Freeing a JSON value allocates, and that cannot throw.
[[noreturn]] void on_terminate() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    say_out_of_memory();
    std::_Exit(static_cast<int>(Exit::nothing_ran));
  } catch (const std::exception& error) {
    std::ignore = write_all(STDERR_FILENO, error.what());
  }
  std::abort();
}

}  // namespace

int execute(const std::vector<std::string>& words) {
  std::set_terminate(on_terminate);
  auto code = Exit::nothing_ran;
  try {
    record::hide_credentials(hub::credentials());
    if (const char* key = std::getenv(protocol::kApiKeyVariable)) record::hide_credentials({std::string(trim(key))});
    record::hide_inherited_secrets();
    const auto result = dispatch(words);
    check_stdout();
    code = result;
  } catch (const Interrupted&) {
    tell({report::Paragraph{"interrupted"}});
  } catch (const std::bad_alloc&) {
    say_out_of_memory();
  } catch (const std::exception& error) {
    tell_error(error);
  }
  return static_cast<int>(interrupted() ? Exit::interrupted : code);
}

}  // namespace wisdom::cli
