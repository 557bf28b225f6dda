#include "wisdom/runner/worker_command.hpp"

#include <fmt/format.h>
#include <wordexp.h>

#include "wisdom/runner/machine.hpp"

namespace wisdom::runner {
namespace {

std::vector<std::string> split_words(const std::string& command) {
  std::vector<std::string> words;
  if (wordexp_t expansion{}; wordexp(command.c_str(), &expansion, WRDE_NOCMD) == 0) {
    words.assign(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
    wordfree(&expansion);
  }
  if (!words.empty()) return words;
  throw Error(Fault::input, fmt::format("cannot use --worker \"{}\"", command),
              "it must be a program and its arguments, with no open quote and none of | & ; < > ( ) { } unquoted",
              "For more than that, put it in a script.");
}

fs::path workers_folder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "libexec" / "wisdom-bench";
}

}  // namespace

Command worker_command(const protocol::Settings& settings) {
  // Libraries size their thread pools as they load, before a worker hears of its settings.
  const auto threads = std::to_string(settings.threads.value_or(this_machine().cores));
  Command command{.environment = {{"OMP_NUM_THREADS", threads}, {"MKL_NUM_THREADS", threads}}};
  if (settings.worker) {
    command.words = split_words(*settings.worker);
  } else {
    command.words = {workers_folder() / ("wisdom-worker-" + settings.backend)};
  }
  return command;
}

}  // namespace wisdom::runner
