#include "wisdom/runner/connection.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/system/system_files.hpp"

namespace wisdom::runner {
namespace {

using namespace std::chrono_literals;
using record::Status;
using system::kLongestSilence;

constexpr std::size_t kLongestMessageBytes = 64'000'000;
constexpr std::size_t kLogBytes = 4000, kStartOfLogBytes = 64'000;
constexpr Duration kTimeToLeave = 2s;
/// How often to look for a dead worker whose children keep its descriptors open.
constexpr Duration kLongestSleep = 1s;
constexpr Duration kMemoryPoll = 50ms;

using Block = std::array<char, 1U << 16U>;

std::string signal_name(int number) {
  static const std::map<int, std::string> names{
      {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},   {SIGTRAP, "SIGTRAP"},
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGKILL, "SIGKILL"}, {SIGSEGV, "SIGSEGV"},
      {SIGPIPE, "SIGPIPE"}, {SIGTERM, "SIGTERM"}, {SIGXCPU, "SIGXCPU"}, {SIGSYS, "SIGSYS"}};
  return names.contains(number) ? names.at(number) : fmt::format("signal {}", number);
}

}  // namespace

void Limits::check_time() const {
  if (!timeout || awake_now() < start + *timeout) return;
  throw WorkerLost(
      Status::timeout,
      fmt::format("the case did not end within {}\n  If it is only slow, raise --timeout.", format_duration(*timeout)));
}

void Limits::pause(Duration time) const {
  sleep_for(timeout ? std::min(time, start + *timeout - awake_now()) : time);
  check_time();
}

Connection::Connection(const system::Command& command, Limits limits)
    : limits_(std::move(limits)), kills_before_(system::out_of_memory_kills()) {
  try {
    speaker_ = process_.emplace(command).pid();
    next_look_ = Clock::now() + kMemoryPoll;
  } catch (const std::system_error& error) {
    throw WorkerLost(Status::failed, fmt::format("cannot start the worker {}\n  {}\n  Check its path and permissions.",
                                                 command.words.front(), error.code().message()));
  }
}

void Connection::send(std::string line) {
  outgoing_ = std::move(line);
  sent_ = 0;
}

void Connection::time_out_after(Duration time) {
  limits_.timeout = time;
  limits_.start = awake_now();
}

std::string Connection::receive() {
  const auto deadline = limits_.timeout ? limits_.start + *limits_.timeout : awake_now() + kLongestSilence;
  for (;;) {
    if (auto line = incoming_.take()) return std::move(*line);
    throw_if_interrupted();
    if (!channel_open_) explain_death();
    if (incoming_.size() > kLongestMessageBytes) {
      throw WorkerLost(Status::failed, "the worker sent a message of more than " + format_bytes(kLongestMessageBytes));
    }
    const auto left = deadline - awake_now();
    limits_.check_time();
    if (left <= 0s)
      throw WorkerLost(Status::timeout, "the worker was silent for 10 minutes\n  If it is only slow, set --timeout.");
    const bool heard = wait(std::min(left, limits_.memory_bytes || limits_.watch_memory ? kMemoryPoll : kLongestSleep));
    // Not while a message waits, since our own clock times its arrival.
    if (limits_.memory_bytes || !heard) watch_memory();
  }
}

bool Connection::wait(Duration longest) {
  const auto events = static_cast<short>(POLLIN | (sent_ < outgoing_.size() ? POLLOUT : 0));
  std::array<pollfd, 3> watched{{{channel_open_ ? process_->channel() : -1, events},
                                 {log_open_ ? process_->output() : -1, POLLIN},
                                 {interrupt_descriptor(), POLLIN}}};
  // Asked first, so that whatever it sent before it died is seen below.
  const bool ended = process_->has_ended();
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(longest).count();
  if (poll(watched.data(), watched.size(), ended ? 0 : static_cast<int>(milliseconds)) < 0) return false;
  if ((watched[0].revents & POLLOUT) != 0) write_channel();
  if ((watched[0].revents & ~POLLOUT) != 0) {
    read_channel();
  } else if (ended) {
    channel_open_ = false;
  }
  if (watched[1].revents != 0) read_log();
  return watched[0].revents != 0;
}

std::vector<system::Member> Connection::measured_tree() const {
  auto tree = process_->tree();
  std::erase_if(tree, [&](const system::Member& member) { return server_ && member.pid == speaker_; });
  return tree;
}

const MemoryWatch& Connection::look_at_memory() {
  memory_.look(*process_, measured(), MemoryWatch::Moment::between_timings);
  return memory_;
}

void Connection::watch_memory() {
  if (!limits_.memory_bytes && (!limits_.watch_memory || Clock::now() < next_look_)) return;
  const auto start = Clock::now();
  memory_.look(*process_, measured(), MemoryWatch::Moment::timed);
  next_look_ = start + kMemoryPoll;
  if (!limits_.memory_bytes || static_cast<double>(memory_.whole_bytes()) <= *limits_.memory_bytes) return;
  throw WorkerLost(
      Status::out_of_memory,
      fmt::format("the {} passed its limit of {}\n  Use a smaller --batch, or raise --memory-limit.",
                  server_ ? "server" : "worker", size_unit(*limits_.memory_bytes).format(*limits_.memory_bytes)));
}

void Connection::write_channel() {
  const auto count = ::send(process_->channel(), outgoing_.data() + sent_, outgoing_.size() - sent_, MSG_NOSIGNAL);
  if (count >= 0) sent_ += static_cast<std::size_t>(count);
  if (count < 0 && errno != EAGAIN) sent_ = outgoing_.size();
}

void Connection::read_channel() {
  Block block;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
  iovec room{block.data(), block.size()};
  msghdr message{.msg_iov = &room, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  const auto count = recvmsg(process_->channel(), &message, 0);
  if (count <= 0) {
    channel_open_ = count < 0 && errno == EAGAIN;
    return;
  }
  incoming_.append({block.data(), static_cast<std::size_t>(count)});
  if (const auto* header = CMSG_FIRSTHDR(&message); header != nullptr && header->cmsg_type == SCM_CREDENTIALS) {
    ucred sender{};
    std::memcpy(&sender, CMSG_DATA(header), sizeof sender);
    speaker_ = sender.pid;
  }
}

bool Connection::read_log() {
  Block block;
  const auto count = read(process_->output(), block.data(), block.size());
  if (count == 0) log_open_ = false;
  if (count <= 0) return false;
  if (limits_.log) limits_.log({block.data(), static_cast<std::size_t>(count)});
  if (start_of_log_.size() < kStartOfLogBytes) start_of_log_.append(block.data(), static_cast<std::size_t>(count));
  log_.append(block.data(), static_cast<std::size_t>(count));
  record::keep_end(log_, kLogBytes);
  return true;
}

void Connection::await_exit(Duration longest) {
  const auto deadline = Clock::now() + longest;
  while (!process_->has_ended() && Clock::now() < deadline && !interrupted()) {
    if (!read_log()) usleep(200);
  }
}

void Connection::close() {
  write_channel();
  shutdown(process_->channel(), SHUT_WR);
  await_exit(kTimeToLeave);
  std::ignore = end_and_take_log();
}

void Connection::explain_death() {
  await_exit(kTimeToLeave);
  throw_if_interrupted();
  if (!process_->has_ended()) throw WorkerLost(Status::failed, "the worker closed descriptor 3 and ran on");
  const int status = process_->end();
  // A shell that wraps a worker reports its death by a signal as 128 plus the number.
  const int code = system::exit_code_of(status);
  // So does a client, of its server.
  const bool of_server = server_ && WIFEXITED(status);
  const auto* who = of_server ? "server" : "worker";
  if (code <= 128 || code > 128 + SIGRTMAX) {
    WorkerLost lost(
        Status::failed,
        fmt::format("the {} exited with code {} before it was done{}", who, code,
                    of_server && code == 0 ? "\n  The command of --serve must stay in the foreground." : ""));
    lost.exit_code = code;
    throw WorkerLost(lost);
  }
  // A scheduler that ends a job signals each of its processes, and ours may be next.
  if (code - 128 == SIGTERM) sleep_for(200ms);
  auto lost =
      code - 128 == SIGKILL && system::out_of_memory_kills() > kills_before_
          ? WorkerLost(
                Status::out_of_memory,
                fmt::format(
                    "the system killed the {} for lack of memory\n  Use a smaller --batch, or give it more memory.",
                    who))
          : WorkerLost(Status::crashed, fmt::format("the {} died of {}", who, signal_name(code - 128)));
  lost.signal = signal_name(code - 128);
  throw WorkerLost(lost);
}

std::string Connection::end_and_take_log() {
  process_->end();
  // A pipe holds at most 16 blocks; a writer that escaped the group must not keep us here.
  for (int block = 0; block < 16 && read_log();) ++block;
  return record::log_without_credentials(std::string(trim(log_)));
}

}  // namespace wisdom::runner
