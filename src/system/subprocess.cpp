#include "wisdom/system/subprocess.hpp"

#include <array>
#include <csignal>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wisdom/protocol/messages.hpp"

namespace wisdom::system {
namespace {

/// Out of the way of the descriptors that shell scripts use.
constexpr int kLifeline = 60;

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

/// Moves it above every number that the child's descriptors take, so that placing one never closes another.
Descriptor lifted(int number) {
  const Descriptor original(checked(number));
  return Descriptor(checked(fcntl(original.get(), F_DUPFD_CLOEXEC, kLifeline + 1)));
}

std::pair<Descriptor, Descriptor> make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  return {lifted(ends[0]), lifted(ends[1])};
}

std::pair<Descriptor, Descriptor> make_socket_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
  return {lifted(ends[0]), lifted(ends[1])};
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!command.environment.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : command.environment) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const auto& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

struct Launch {
  std::vector<char*> arguments, environment;
  int input = -1, output = -1, channel = -1, lifeline = -1;
  pid_t parent = getpid();
  volatile int error = 0;
};

/// Runs in our memory until `exec`, so it makes system calls and nothing else.
[[noreturn]] void become_child(Launch& launch) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != launch.parent) _exit(1);
  dup2(launch.input, STDIN_FILENO);
  dup2(launch.output, STDOUT_FILENO);
  dup2(launch.output, STDERR_FILENO);
  dup2(launch.channel, protocol::kDescriptor);
  dup2(launch.lifeline, kLifeline);
  // The death signal reaches the child alone. When our end of this pipe closes, the kernel kills its whole group.
  fcntl(kLifeline, F_SETOWN, -getpid());
  fcntl(kLifeline, F_SETSIG, SIGKILL);
  fcntl(kLifeline, F_SETFL, O_ASYNC);
  for (const int number : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execvpe(launch.arguments.front(), launch.arguments.data(), launch.environment.data());
  launch.error = errno;
  _exit(1);
}

/// With `vfork`, since `fork` takes longer the more memory we hold, and that would count as the worker's startup.
[[gnu::noinline]] pid_t spawn(Launch& launch) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions): `posix_spawn` cannot set a death signal.
  if (pid == 0) become_child(launch);
  if (pid < 0) launch.error = errno;
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return pid;
}

}  // namespace

Subprocess::Subprocess(const Command& command) {
  const auto input = lifted(open("/dev/null", O_RDONLY | O_CLOEXEC));
  Descriptor output;
  Descriptor channel;
  Descriptor lifeline;
  std::tie(output_, output) = make_pipe();
  std::tie(channel_, channel) = make_socket_pair();
  std::tie(lifeline, lifeline_) = make_pipe();
  for (const int ours : {output_.get(), channel_.get()}) checked(fcntl(ours, F_SETFL, O_NONBLOCK));
  const int yes = 1;
  checked(setsockopt(channel_.get(), SOL_SOCKET, SO_PASSCRED, &yes, sizeof yes));
  // A caller that ignores this signal hands that down, and the child's status would be lost.
  signal(SIGCHLD, SIG_DFL);

  const auto environment = environment_of(command);
  Launch launch{
      pointers_to(command.words), pointers_to(environment), input.get(), output.get(), channel.get(), lifeline.get()};
  spawned_ = Clock::now();
  pid_ = spawn(launch);
  if (launch.error == 0) return;
  if (pid_ > 0) end();
  throw std::system_error(launch.error, std::generic_category());
}

Subprocess::~Subprocess() { end(); }

void Subprocess::signal_group(int number) const {
  // Until the child is reaped, no other group can take its number.
  if (!status_) kill(-pid_, number);
}

bool Subprocess::has_ended() const {
  siginfo_t info{};
  return status_ || waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int Subprocess::end() {
  if (status_) return *status_;
  signal_group(SIGKILL);
  kill(pid_, SIGKILL);  // It may have left its group.
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  // LLVM's and Intel's OpenMP remove this only on an orderly exit, and a suite would leave thousands.
  unlink(fmt::format("/dev/shm/__KMP_REGISTERED_LIB_{}_{}", pid_, getuid()).c_str());
  return status_.emplace(status);
}

Finished run_to_end(const Command& command, Duration timeout) try {
  Subprocess process(command);
  Finished finished;
  std::array<char, 4096> block{};
  for (bool ended = false; Clock::now() < process.spawned() + timeout;) {
    const auto count = read(process.output(), block.data(), block.size());
    if (count > 0) {
      finished.output.append(block.data(), static_cast<std::size_t>(count));
    } else if (std::exchange(ended, process.has_ended())) {
      break;
    } else if (!ended) {
      usleep(500);
    }
  }
  finished.succeeded = process.end() == 0;
  return finished;
} catch (const std::system_error& error) {
  return {false, command.words.front() + ": " + error.code().message()};
}

}  // namespace wisdom::system
