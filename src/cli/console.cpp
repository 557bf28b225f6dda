#include "console.hpp"

#include <cerrno>
#include <cstdlib>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "wisdom/core/files.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/report/render/terminal.hpp"

namespace wisdom::cli {
namespace {

bool activity_shown = false;
std::optional<std::string> why_stdout_failed;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(int descriptor) { return isatty(descriptor) == 1 && variable("TERM") != "dumb"; }

report::Colour colour_of(int descriptor) {
  return is_terminal(descriptor) && variable("NO_COLOR").empty() ? report::Colour::on : report::Colour::off;
}

std::string hidden(std::string_view text) { return record::without_credentials(std::string(text)); }

void to_stderr(std::string_view text) { std::ignore = write_all(STDERR_FILENO, hidden(text)); }

void clear_activity() {
  if (std::exchange(activity_shown, false)) to_stderr("\r\x1b[K");
}

}  // namespace

void print(std::string_view text) {
  clear_activity();
  if (!write_all(STDOUT_FILENO, hidden(text)) && errno != EPIPE) why_stdout_failed = errno_text();
}

void check_stdout() {
  if (!why_stdout_failed) return;
  throw Error(Fault::input, "cannot write to stdout", *why_stdout_failed, "Check where it is redirected to.");
}

void show(const report::Document& document) { print(to_terminal(document, colour_of(STDOUT_FILENO))); }

void tell(const report::Document& document) {
  clear_activity();
  to_stderr(to_terminal(document, colour_of(STDERR_FILENO)));
}

void show_activity(const std::string& activity) {
  clear_activity();
  if (!is_terminal(STDERR_FILENO)) {
    to_stderr(inert_in_logs(printable(activity)) + '\n');
    return;
  }
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  to_stderr(clip(printable(hidden(activity)), size.ws_col > 1 ? size.ws_col - 1U : 79U));
  activity_shown = true;
}

bool has_live_progress() { return is_terminal(STDERR_FILENO); }

void show_download(const std::string& file, std::uint64_t done_bytes, std::uint64_t total_bytes) {
  static std::string last;
  const std::uint64_t step = is_terminal(STDERR_FILENO) ? 1 : 25;
  const auto percent = total_bytes > 0 ? 100 * done_bytes / total_bytes / step * step : 0;
  const auto text = total_bytes > 0 ? fmt::format("downloading {}: {}% of {}", file, percent, format_bytes(total_bytes))
                                    : "downloading " + file;
  if (text != std::exchange(last, text)) show_activity(text);
}

}  // namespace wisdom::cli
