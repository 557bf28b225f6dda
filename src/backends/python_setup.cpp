#include "wisdom/backends/python_setup.hpp"

#include <algorithm>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::backends {
namespace {

fs::path interpreter() { return setup_folder() / "bin" / "python"; }

/// Written last, so that an install that was cut off is never used.
fs::path mark_of_whole() { return setup_folder() / ".complete"; }

Error setup_failure(std::string_view cause, std::string_view advice) {
  return {Fault::input, "cannot make the Python environment " + setup_folder().string(), cause, advice};
}

Descriptor lock_setup() {
  make_folder(setup_folder().parent_path());
  Descriptor lock(open((setup_folder().string() + ".lock").c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
  if (!lock) throw setup_failure(errno_text(), "Set XDG_CACHE_HOME to a folder that you can write to.");
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw setup_failure("another setup is making it", "Wait for that one.");
  return lock;
}

}  // namespace

fs::path setup_folder() { return fs::absolute(user_cache_folder()) / "wisdom-bench" / "python"; }

std::optional<std::string> setup_python() {
  std::error_code ignored;
  if (!fs::exists(mark_of_whole(), ignored) || !is_installed(interpreter())) return std::nullopt;
  return interpreter();
}

bool setup_provides(std::string_view module) {
  constexpr std::array kOtherNames{"python", "PIL", "numpy", "tokenizers", "safetensors", "sentence_transformers"};
  return std::ranges::count(kSetupPackages, module) + std::ranges::count(kOtherNames, module) > 0;
}

void make_setup(const std::optional<std::string>& python, const std::function<void(std::string_view)>& show) {
  const auto lock = lock_setup();
  fs::remove_all(setup_folder());
  if (const auto free = fs::space(setup_folder().parent_path()).available; free < kSetupBytes) {
    throw setup_failure(fmt::format("its disk has {} free", format_bytes(free)),
                        "Free some space, or set XDG_CACHE_HOME to a folder on another disk.");
  }
  const auto run = [&](const std::vector<std::string>& words, std::string_view advice) {
    if (!is_installed(words.front())) throw setup_failure("there is no program called " + words.front(), advice);
    if (!system::run_showing({words}, show))
      throw setup_failure(fmt::format("{} failed, and its message is above", words.front()), advice);
  };
  constexpr std::string_view kGetPython =
      "Install uv, or Python 3.10 or later with its venv module, and name it with --python.";
  std::vector<std::string> install{interpreter(), "-m", "pip", "install", "--progress-bar", "off", "--no-cache-dir"};
  if (is_installed("uv")) {
    run({"uv", "venv", "--no-project", "--python", python.value_or(">=3.10"), setup_folder()}, kGetPython);
    // Or the first load that is measured would compile all that it imports.
    install = {"uv", "pip", "install", "--compile-bytecode", "--python", interpreter()};
  } else {
    run({python.value_or("python3"), "-m", "venv", setup_folder()}, kGetPython);
  }
  install.insert(install.end(), kSetupPackages.begin(), kSetupPackages.end());
  run(install, "Run setup again, or name a newer Python with --python.");
  write_file(mark_of_whole(), fmt::format("{}\n", fmt::join(kSetupPackages, "\n")));
}

}  // namespace wisdom::backends
