#include "support/program.hpp"

#include <csignal>
#include <fstream>
#include <thread>

#include <catch2/catch_test_macros.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wisdom/core/units.hpp"

namespace wisdom::test {
namespace {

/// Every test program is in the build's `tests` folder.
fs::path build_folder() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

}  // namespace

std::string test_worker(std::string_view orders) {
  return fmt::format("'{}' {}", (build_folder() / "tests/test_worker").string(), orders);
}

std::string test_server_program() { return build_folder() / "tests/test_server"; }

Program::Program(const Scratch& folder, const std::vector<std::string>& words) {
  const Variable cache("XDG_CACHE_HOME", folder / "cache");
  const Variable offline("HF_HUB_OFFLINE", "1");
  auto program = (build_folder() / "bin/wisdom-bench").string();
  std::vector<char*> arguments{program.data()};
  for (const auto& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams_.write("err", "").c_str(), O_WRONLY, 0);
  const auto before = fs::current_path();
  fs::current_path(folder.path());
  const int error = posix_spawn(&pid_, program.c_str(), &actions, nullptr, arguments.data(), environ);
  fs::current_path(before);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
}

Program::~Program() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Program::signal(int number) const { kill(pid_, number); }

std::string Program::err() const { return read_file(streams_ / "err", Fault::input); }

Outcome Program::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out", Fault::input),
          err()};
}

Outcome run_program(const Scratch& folder, const std::vector<std::string>& words) {
  auto outcome = Program(folder, words).wait();
  UNSCOPED_INFO(outcome.out + outcome.err);
  return outcome;
}

void eventually(const std::function<bool()>& condition) {
  for (const auto start = Clock::now(); !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (Clock::now() - start > std::chrono::minutes(1)) FAIL("the condition never came true");
  }
}

bool is_alive(pid_t pid) {
  std::string status;
  getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), status);
  return !status.empty() && status.find(") Z") == std::string::npos;
}

}  // namespace wisdom::test
