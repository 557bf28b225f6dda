#include "wisdom/system/subprocess.hpp"

#include <array>
#include <csignal>
#include <ranges>
#include <set>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/system/keeper.hpp"

namespace wisdom::system {
namespace {

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

/// Moves it above every number that the child's descriptors take, so that placing one never closes another.
Descriptor lifted(int number) {
  const Descriptor original(checked(number));
  return Descriptor(checked(fcntl(original.get(), F_DUPFD_CLOEXEC, keeper::kControl + 1)));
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
  auto variables = command.environment;
  variables.merge(our_environment());
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const auto& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// With all signals blocked, and in a group of its own, so that whatever ends us leaves it to clean up.
pid_t spawn_keeper(const Command& command, const std::array<int, keeper::kControl + 1>& descriptors) {
  auto words = command.words;
  words.insert(words.begin(), "wisdom-keeper");
  const auto environment = environment_of(command);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int place = 0; const int descriptor : descriptors)
    posix_spawn_file_actions_adddup2(&actions, descriptor, place++);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigmask(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  pid_t pid = 0;
  const auto program = programs_folder() / words.front();
  const int error = posix_spawn(&pid, program.c_str(), &actions, &attributes, pointers_to(words).data(),
                                pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return pid;
  throw Error(Fault::input, fmt::format("cannot start {}", program.string()), std::generic_category().message(error),
              "Keep bin/ and libexec/ together, as an install leaves them.");
}

/// False if the keeper is gone.
bool receive(const Descriptor& control, auto& message) {
  return TEMP_FAILURE_RETRY(recv(control.get(), &message, sizeof message, MSG_WAITALL)) == sizeof message;
}

}  // namespace

std::map<std::string, std::string> our_environment() {
  std::map<std::string, std::string> variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    variables.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  return variables;
}

fs::path programs_folder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "libexec" / "wisdom-bench";
}

Subprocess::Subprocess(const Command& command) {
  static_assert(protocol::kDescriptor == 3);
  {
    const auto input = lifted(open("/dev/null", O_RDONLY | O_CLOEXEC));
    Descriptor output;
    Descriptor channel;
    Descriptor control;
    std::tie(output_, output) = make_pipe();
    std::tie(channel_, channel) = make_socket_pair();
    std::tie(control_, control) = make_socket_pair();
    for (const int ours : {output_.get(), channel_.get()}) checked(fcntl(ours, F_SETFL, O_NONBLOCK));
    const int yes = 1;
    checked(setsockopt(channel_.get(), SOL_SOCKET, SO_PASSCRED, &yes, sizeof yes));
    // A caller that ignores this signal hands that down, and the child's status would be lost.
    signal(SIGCHLD, SIG_DFL);
    keeper_ = spawn_keeper(command, {input.get(), output.get(), output.get(), channel.get(), control.get()});
  }
  keeper::Started started;
  if (!receive(control_, started)) started = {.error = ECHILD};
  pid_ = started.pid;
  spawned_ = Clock::time_point(Duration(started.monotonic_ns));
  if (started.error == 0) return;
  end();
  throw std::system_error(started.error, std::generic_category());
}

Subprocess::~Subprocess() { end(); }

std::vector<Member> Subprocess::tree() const { return status_ ? std::vector<Member>() : descendants(keeper_); }

void Subprocess::stop_all() const {
  // Until a look finds nobody new, since one may have forked before it stopped.
  std::set<pid_t> stopped;
  for (std::size_t before = SIZE_MAX; std::exchange(before, stopped.size()) != stopped.size();) {
    for (const auto& member : tree()) {
      if (stopped.insert(member.pid).second) kill(member.pid, SIGSTOP);
    }
  }
  if (!status_) kill(-pid_, SIGSTOP);
}

void Subprocess::continue_all() const {
  // Children first, so that no parent sees one stopped.
  for (const auto members = tree(); const auto& member : std::views::reverse(members)) kill(member.pid, SIGCONT);
  if (!status_) kill(-pid_, SIGCONT);
}

bool Subprocess::has_ended() const {
  pollfd news{control_.get(), POLLIN};
  return status_ || poll(&news, 1, 0) > 0;
}

int Subprocess::end() {
  if (status_) return *status_;
  shutdown(control_.get(), SHUT_WR);
  kill(keeper_, SIGCONT);  // A worker may have stopped its parent.
  int status = 0;
  if (!receive(control_, status)) status = SIGKILL;
  TEMP_FAILURE_RETRY(waitpid(keeper_, nullptr, 0));
  // LLVM's and Intel's OpenMP remove this only on an orderly exit, and a suite would leave thousands.
  unlink(fmt::format("/dev/shm/__KMP_REGISTERED_LIB_{}_{}", pid_, getuid()).c_str());
  return status_.emplace(status);
}

int exit_code_of(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status); }

/// Until it has ended, or `wait` says to stop. Returns its exit code.
static int relay_output(const Command& command, const std::function<void(std::string_view)>& show,
                        const std::function<bool(bool idle)>& wait) {
  Subprocess process(command);
  std::array<char, 4096> block{};
  for (bool ended = false;;) {
    const auto count = read(process.output(), block.data(), block.size());
    if (count > 0) {
      show({block.data(), static_cast<std::size_t>(count)});
    } else if (std::exchange(ended, process.has_ended())) {
      break;
    }
    if (!wait(count <= 0 && !ended)) break;
  }
  return exit_code_of(process.end());
}

bool run_showing(const Command& command, const std::function<void(std::string_view)>& show) {
  const int code = relay_output(command, show, [](bool idle) {
    sleep_for(std::chrono::milliseconds(idle ? 50 : 0));
    return true;
  });
  return code == 0;
}

Finished run_limited(const Command& command, std::optional<Duration> timeout) {
  constexpr std::size_t kKeptBytes = 4000;
  const auto start = awake_now();
  auto heard = start;
  Finished finished;
  const auto keep = [&](std::string_view text) {
    auto& output = finished.output += text;
    output.erase(0, output.size() - std::min(output.size(), kKeptBytes));
    heard = awake_now();
  };
  finished.exit_code = relay_output(command, keep, [&](bool idle) {
    sleep_for(std::chrono::milliseconds(idle ? 10 : 0));
    finished.timed_out = awake_now() > (timeout ? start + *timeout : heard + kLongestSilence);
    return !finished.timed_out;
  });
  return finished;
}

Finished run_to_end(const Command& command, Duration timeout) try {
  Finished finished;
  const auto keep = [&](std::string_view text) { finished.output += text; };
  finished.exit_code = relay_output(command, keep, [deadline = awake_now() + timeout](bool idle) {
    if (idle) usleep(500);
    return awake_now() < deadline;
  });
  return finished;
} catch (const std::system_error& error) {
  return {.output = command.words.front() + ": " + error.code().message()};
}

}  // namespace wisdom::system
