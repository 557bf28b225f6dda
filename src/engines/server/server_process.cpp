#include "server_process.hpp"

#include <csignal>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/protocol/messages.hpp"

namespace wisdom::server {
namespace {

using namespace std::chrono_literals;

/// Within the time that the front end gives a worker to leave.
constexpr Duration kTimeToStop = 1500ms;

std::vector<char*> as_arguments(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

std::string with_port(std::string_view text, int port) {
  return replace_all(text, settings::kPort, std::to_string(port));
}

ServerProcess::ServerProcess(const protocol::ServerPlan& plan, int port) {
  auto words = plan.command;
  for (auto& word : words) word = with_port(word, port);
  std::vector<std::string> variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!plan.environment.contains(variable.substr(0, variable.find('=')))) variables.push_back(variable);
  }
  for (const auto& [name, value] : plan.environment)
    variables.push_back(fmt::format("{}={}", name, with_port(value, port)));
  // The program is looked for on our own.
  if (const auto path = plan.environment.find("PATH"); path != plan.environment.end())
    setenv("PATH", path->second.c_str(), 1);
  fcntl(protocol::kDescriptor, F_SETFD, FD_CLOEXEC);
  const auto arguments = as_arguments(words);
  const auto environment = as_arguments(variables);
  spawned_ = Clock::now();
  if (const int error = posix_spawnp(&pid_, arguments[0], nullptr, nullptr, arguments.data(), environment.data())) {
    throw Error(Fault::input, "cannot start the server " + words.front(), std::generic_category().message(error),
                "Check its path and permissions.");
  }
}

ServerProcess::~ServerProcess() {
  // Our group holds what a wrapper script has started, too.
  signal(SIGTERM, SIG_IGN);
  kill(getpgrp() == getpid() ? 0 : pid_, SIGTERM);
  std::ignore = await(kTimeToStop);
}

std::optional<int> ServerProcess::await(Duration time) const {
  for (const auto end = Clock::now() + time;; std::this_thread::sleep_for(1ms)) {
    if (int status = 0; waitpid(pid_, &status, WNOHANG) == pid_) return status;
    if (Clock::now() >= end) return std::nullopt;
  }
}

void ServerProcess::follow_if_ended(Duration time) const {
  if (const auto status = await(time)) std::_Exit(WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status));
}

}  // namespace wisdom::server
