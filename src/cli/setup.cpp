#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "command.hpp"
#include "console.hpp"
#include "wisdom/backends/python_setup.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"

namespace wisdom::cli {
namespace {

Exit set_up_python(const Arguments& arguments) {
  const bool needed = !backends::setup_python() || arguments.has("--fresh");
  if (needed) {
    tell({report::Paragraph{fmt::format("Making a Python environment of about {} in {}, with {}.",
                                        format_bytes(backends::kSetupBytes), backends::setup_folder().string(),
                                        fmt::join(backends::kSetupPackages, ", "))}});
    backends::make_setup(arguments.one("--python"), [](std::string_view text) {
      std::ignore = write_all(STDERR_FILENO, record::without_credentials(std::string(text)));
    });
  }
  const auto python = backends::setup_python().value();
  if (arguments.has("--json")) {
    print(dump_json({{"python", python}}, 2) + '\n');
  } else {
    show({report::Paragraph{fmt::format("{} is ready, and is used where python3 lacks a package.{}", python,
                                        needed ? "" : " To make it anew, add --fresh.")}});
  }
  return Exit::ok;
}

}  // namespace

Command setup_command() {
  return {"setup",
          "Install the packages that the Python runtimes need",
          {{"--python", "PROGRAM", "The interpreter to make it from (default python3)"},
           {"--fresh", "", "Replace the one that is there, with the newest packages"},
           {"--json", "", "Print its interpreter as JSON"}},
          set_up_python};
}

}  // namespace wisdom::cli
