// See keeper.hpp. It uses the C library alone, so that it starts in a fraction of a millisecond. All signals are
// blocked.

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <initializer_list>

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wisdom/system/keeper.hpp"

namespace {

using wisdom::system::keeper::kControl;
using wisdom::system::keeper::Started;

/// Out of the way of the descriptors that shell scripts use.
constexpr int kLifeline = 60;

volatile int exec_error = 0;

void tell(const auto& message) { send(kControl, &message, sizeof message, MSG_NOSIGNAL); }

/// Runs in our memory until `exec`.
[[noreturn]] void become_child(char** words, int lifeline) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Should we be killed ourselves, our end of this pipe closes, and the kernel kills at least the child's group.
  dup2(lifeline, kLifeline);
  fcntl(kLifeline, F_SETOWN, -getpid());
  fcntl(kLifeline, F_SETSIG, SIGKILL);
  fcntl(kLifeline, F_SETFL, O_ASYNC);
  for (const int number : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execvp(words[0], words);
  exec_error = errno;
  _exit(1);
}

[[gnu::noinline]] Started start(char** words) {
  std::array<int, 2> lifeline{};
  if (pipe2(lifeline.data(), O_CLOEXEC) != 0) return {.error = errno};
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions): `posix_spawn` cannot set a death signal.
  if (pid == 0) become_child(words, lifeline[0]);
  return {now.tv_sec * 1'000'000'000 + now.tv_nsec, pid, pid < 0 ? errno : exec_error};
}

/// Reaps orphans as they end. The child itself stays a zombie, so that no other process can take its number.
bool has_ended(pid_t child, int& status) {
  for (;;) {
    siginfo_t ended{};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0) return false;
    if (ended.si_pid != child) {
      waitpid(ended.si_pid, nullptr, 0);
      continue;
    }
    status = ended.si_code == CLD_EXITED ? W_EXITCODE(ended.si_status, 0) : W_EXITCODE(0, ended.si_status);
    return true;
  }
}

pid_t parent_of(pid_t pid) {
  std::array<char, 512> text{};
  snprintf(text.data(), text.size(), "/proc/%d/stat", pid);
  const int file = open(text.data(), O_RDONLY);
  text = {};
  const bool was_read = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  const char* after_name = was_read ? strrchr(text.data(), ')') : nullptr;
  return after_name != nullptr ? static_cast<pid_t>(strtol(after_name + strlen(") S "), nullptr, 10)) : 0;
}

/// Only our own children, whose numbers stay theirs until we reap them. Returns how many it could signal.
int kill_children() {
  int killed = 0;
  DIR* processes = opendir("/proc");
  if (processes == nullptr) return 0;
  while (const auto* entry = readdir(processes)) {
    const auto pid = static_cast<pid_t>(strtol(entry->d_name, nullptr, 10));
    if (pid > 0 && parent_of(pid) == getpid() && kill(pid, SIGKILL) == 0) ++killed;
  }
  closedir(processes);
  return killed;
}

/// A generation at a time, since the children of the dead become ours.
void kill_orphans() {
  for (;;) {
    const pid_t reaped = waitpid(-1, nullptr, WNOHANG);
    if (reaped < 0 || (reaped == 0 && kill_children() == 0)) return;
    if (reaped == 0) waitpid(-1, nullptr, 0);
  }
}

}  // namespace

int main(int count, char** words) {
  if (count < 2 || fcntl(kControl, F_SETFD, FD_CLOEXEC) != 0) {
    fputs("This is a part of wisdom-bench, which starts it.\n", stderr);
    return 2;
  }
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::array<char, 16> own_pid{};
  snprintf(own_pid.data(), own_pid.size(), "%d", getpid());
  setenv("WISDOM_BENCH_KEEPER", own_pid.data(), 1);
  const auto started = start(words + 1);
  tell(started);
  if (started.pid <= 0) return 1;
  // The child's log and channel must end when it closes them.
  for (int inherited = STDIN_FILENO; inherited < kControl; ++inherited) close(inherited);

  sigset_t deaths;
  sigemptyset(&deaths);
  sigaddset(&deaths, SIGCHLD);
  std::array<pollfd, 2> watched{{{kControl, POLLIN}, {signalfd(-1, &deaths, SFD_NONBLOCK), POLLIN}}};
  int status = 0;
  bool ended = false;
  while (watched[0].revents == 0) {
    if (!ended && has_ended(started.pid, status)) {
      ended = true;
      tell(status);
    }
    poll(watched.data(), watched.size(), -1);
    for (signalfd_siginfo death{}; read(watched[1].fd, &death, sizeof death) > 0;) {
    }
  }
  kill(-started.pid, SIGKILL);
  // It may have left its group, or become another user's, whom we cannot kill.
  if (kill(started.pid, SIGKILL) == 0) waitpid(started.pid, &status, 0);
  if (!ended) tell(status);
  kill_orphans();
  return 0;
}
