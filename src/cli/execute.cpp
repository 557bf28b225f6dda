#include "wisdom/cli/execute.hpp"

#include <algorithm>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "command.hpp"
#include "console.hpp"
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

/// The first is the default.
std::vector<Command> commands() {
  return {run_command(),      compare_command(), ab_command(),     bisect_command(), history_command(),
          tune_command(),     suite_command(),   merge_command(),  report_command(), export_command(),
          capacity_command(), micro_command(),   doctor_command(), setup_command()};
}

void declare(CLI::App& app, const Flag& flag) {
  auto* option = flag.placeholder.empty() ? app.add_flag(flag.name, flag.help)->disable_flag_override()
                                          : app.add_option(flag.name, flag.help)->type_name(flag.placeholder);
  if (flag.refused || !flag.group.empty()) option->group(flag.refused ? "" : std::string(flag.group));
  if (flag.placeholder.empty()) return;
  const bool repeats = flag.times == Times::any || flag.times == Times::at_least_once;
  option->required(flag.times == Times::once || flag.times == Times::at_least_once);
  if (repeats) option->take_all();
  if (repeats && !flag.name.starts_with("--")) option->expected(1, -1)->allow_extra_args();
}

std::string list_commands(const std::vector<Command>& all) {
  std::string text = "COMMANDS (each has its own --help):\n";
  for (const auto& command : all) text += fmt::format("  {:<10}{}\n", command.name, command.help);
  return text;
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
  const auto all = commands();
  const bool named = !words.empty() && !words.front().starts_with('-');
  const auto command = named ? std::ranges::find(all, words.front(), &Command::name) : all.begin();
  if (command == all.end()) {
    throw Error(Fault::input, fmt::format("there is no command \"{}\"", words.front()),
                "To time a model, name it with --model. See --help.");
  }
  const auto name = named ? "wisdom-bench " + command->name : "wisdom-bench";
  CLI::App app(command->help, name);
  app.get_formatter()->column_width(26);
  app.get_formatter()->right_column_width(90);
  app.set_version_flag("--version", version_text, "Print the version and the engines found, and exit");
  app.allow_extras(command->takes_others);
  for (const auto& flag : command->flags) declare(app, flag);
  try {
    app.parse(std::vector(words.rbegin(), words.rend() - (named ? 1 : 0)));
  } catch (const CLI::CallForHelp&) {
    print(app.help() + (named ? "" : "\n" + list_commands(all)));
    return Exit::ok;
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
    return Exit::ok;
  } catch (const CLI::ParseError& error) {
    throw Error(Fault::input, error.what(), fmt::format("See {} --help.", name));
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
    tell({report::Paragraph{fmt::format("error: {}", error.what()), report::Tone::bad}});
  }
  return static_cast<int>(interrupted() ? Exit::interrupted : code);
}

}  // namespace wisdom::cli
