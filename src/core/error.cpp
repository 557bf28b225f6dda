#include "wisdom/core/error.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom {
namespace {

std::string join_lines(std::string_view what, std::string_view cause, std::string_view advice) {
  std::string message(what);
  for (const auto line : {cause, advice}) {
    if (!line.empty()) message.append("\n  ").append(line);
  }
  return message;
}

}  // namespace

Error::Error(Fault fault, std::string_view what, std::string_view cause, std::string_view advice)
    : std::runtime_error(join_lines(what, cause, advice)), fault_(fault) {}

Error bad_value(std::string_view flag, std::string_view value, std::string_view advice) {
  return {Fault::input, fmt::format("{} cannot be \"{}\"", flag, clip(printable(value), 80)), advice};
}

std::string_view cause_of(std::string_view message) {
  if (const auto end = message.find("\n  "); end != std::string_view::npos) message.remove_prefix(end + 3);
  return message.substr(0, message.find('\n'));
}

std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace wisdom
