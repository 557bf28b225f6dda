#include "console.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "wisdom/core/files.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/hub/messages.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/report/render/terminal.hpp"

namespace wisdom::cli {
namespace {

constexpr std::size_t kUsualColumns = 80;
constexpr std::size_t kNarrowestHelp = 50;
constexpr std::size_t kWidestHelp = 100;
constexpr std::size_t kWidestBar = 20;
constexpr std::uint64_t kLargeFileBytes = 1'000'000;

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

std::size_t columns_of(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : kUsualColumns;
}

/// Without a share, one cell moves along it, a step for each call.
std::string progress_bar(std::optional<double> share, std::size_t cells) {
  static std::size_t calls = 0;
  const double done = std::clamp(share.value_or(0), 0.0, 1.0);
  const auto filled = static_cast<std::size_t>(done * static_cast<double>(cells));
  std::string bar;
  for (std::size_t cell = 0; cell < cells; ++cell) bar += (share ? cell < filled : cell == calls % cells) ? "█" : "░";
  ++calls;
  return share ? fmt::format("{} {:3.0f}%", bar, 100 * done) : bar;
}

std::string text_for(int descriptor, const report::Document& document) {
  return to_terminal(document, colour_of(descriptor),
                     is_terminal(descriptor) ? columns_of(descriptor) : report::kUsualColumns);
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

void show(const report::Document& document) { print(text_for(STDOUT_FILENO, document)); }

void tell(const report::Document& document) {
  clear_activity();
  to_stderr(text_for(STDERR_FILENO, document));
}

void tell_error(const std::exception& error) {
  tell({report::Paragraph{"error: " + hub::with_model_names(error.what()), report::Tone::bad}});
}

std::size_t help_width() { return std::clamp(columns_of(STDOUT_FILENO), kNarrowestHelp, kWidestHelp); }

void show_activity(const std::string& activity, std::optional<double> share) {
  clear_activity();
  if (!is_terminal(STDERR_FILENO)) {
    to_stderr(inert_in_logs(printable(activity)) + '\n');
    return;
  }
  const auto columns = columns_of(STDERR_FILENO);
  const auto bar = progress_bar(share, std::min(columns / 6, kWidestBar));
  to_stderr(clip(fmt::format("{} {}", bar, printable(hidden(activity))), columns - 1));
  activity_shown = true;
}

bool has_live_progress() { return is_terminal(STDERR_FILENO); }

void show_download(const std::string& file, std::uint64_t done_bytes, std::uint64_t total_bytes) {
  static std::pair<std::string, std::uint64_t> last;
  const auto text = fmt::format("downloading {}{}", file, total_bytes > 0 ? ", " + format_bytes(total_bytes) : "");
  const bool live = has_live_progress();
  const std::uint64_t step = total_bytes > 0 ? 100 * done_bytes / total_bytes : done_bytes / kLargeFileBytes;
  const std::pair now{text, live ? step : 0};
  if (!live && std::max(done_bytes, total_bytes) < kLargeFileBytes) {
    last = {};
  } else if (now != std::exchange(last, now)) {
    show_activity(text, total_bytes > 0 ? std::optional(static_cast<double>(step) / 100) : std::nullopt);
  }
}

}  // namespace wisdom::cli
