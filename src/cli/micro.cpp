#include "wisdom/runner/micro.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <unistd.h>

#include "console.hpp"
#include "measuring.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/core/pattern.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"

namespace wisdom::cli {
namespace {

/// Google Benchmark checks these two values only in its debug build.
struct Form {
  std::string_view flag;
  const char* pattern;
  std::string_view advice;
};
constexpr std::array kForms{
    Form{"--benchmark_min_time=", "^([1-9][0-9]{0,8}x|[0-9]{0,9}[.]?[0-9]{1,9}(e-?[0-9])?s?)$",
         "Give seconds, as 0.5s, or iterations, as 100x."},
    Form{"--benchmark_repetitions=", "^[1-9][0-9]{0,5}$", "Give a number from 1 to 999999."},
};

void check_flag(const std::string& word) {
  const auto what = fmt::format("cannot use \"{}\"", clip(word, 80));
  if (!word.starts_with("--benchmark_")) {
    const auto guess = advice_on_unknown_flag(command_named("micro"), word);
    throw Error(Fault::input, what, "it is no flag of micro, nor of the form --benchmark_NAME=VALUE",
                guess.empty() ? "See wisdom-bench micro --help." : guess);
  }
  for (const auto& [flag, pattern, advice] : kForms) {
    if (word.starts_with(flag) && find_pattern(pattern, word.substr(flag.size())).empty()) {
      throw Error(Fault::input, what, advice);
    }
  }
}

void print_on_stderr(std::string_view text) {
  std::ignore = write_all(STDERR_FILENO, record::without_credentials(inert_in_logs(printable_lines(text))));
}

Exit failed(const std::exception& error) {
  tell_error(error);
  return Exit::case_failed;
}

Exit micro(const Arguments& arguments) {
  std::ranges::for_each(arguments.others, check_flag);
  const auto job = runner::make_job(read_settings(arguments));
  if (!backends::backend_of(job.settings).can(backends::Capability::micro)) {
    throw Error(Fault::input, fmt::format("micro cannot run --backend {}", job.settings.backend),
                "its loops are inside the LibTorch engine", "Use `run` or `ab` for the others.");
  }
  require_model(job.settings);
  print("");  // Clears a download's progress.
  try {
    runner::run_micro(job, arguments.others, {.out = print, .err = print_on_stderr});
  } catch (const runner::WorkerLost& lost) {
    return failed(lost);
  } catch (const Error& error) {
    if (error.fault() == Fault::input) throw;
    return failed(error);
  }
  return Exit::ok;
}

}  // namespace

Command micro_command() {
  auto flags = setting_flags(settings::Use::micro, {});
  std::ranges::find(flags, "--model", &Flag::name)->times = Times::once;
  return {.name = "micro",
          .help = "Time a model's inner loops under Google Benchmark",
          .flags = flags,
          .run = micro,
          .takes_others = true};
}

}  // namespace wisdom::cli
