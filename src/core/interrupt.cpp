#include "wisdom/core/interrupt.hpp"

#include <atomic>
#include <csignal>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace wisdom {
namespace {

volatile std::sig_atomic_t signalled = 0;
std::atomic<int> resumed = 0;
int event = -1;
std::atomic<Clock::time_point> last_awake = Clock::now();
std::atomic<Duration::rep> suspended_ns = 0;

void on_resume(int /*number*/) {
  const auto now = Clock::now();
  suspended_ns += (now - last_awake.exchange(now)).count();
  ++resumed;
}

void on_signal(int /*number*/) {
  signalled = 1;
  eventfd_write(event, 1);
}

}  // namespace

void catch_interrupts() {
  event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under `nohup` it stays ignored.
  if (signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  action.sa_handler = on_resume;
  sigaction(SIGCONT, &action, nullptr);
}

bool interrupted() { return signalled != 0; }

void throw_if_interrupted() {
  if (interrupted()) throw Interrupted{};
}

int times_resumed() { return resumed; }

Clock::time_point awake_now() {
  // Another thread may be about to learn that we were suspended.
  if (Clock::now() - last_awake.load() > std::chrono::milliseconds(1200)) usleep(2000);
  const auto now = Clock::now();
  last_awake = now;
  return now - Duration(suspended_ns);
}

int interrupt_descriptor() { return event; }

void sleep_for(Duration duration) {
  pollfd wait{.fd = event, .events = POLLIN};
  // Any signal ends the wait, so it may take several.
  for (const auto end = Clock::now() + duration; duration > Duration() && !interrupted();
       duration = end - Clock::now()) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(duration);
    const timespec left{seconds.count(), (duration - seconds).count()};
    ppoll(&wait, 1, &left, nullptr);
  }
  throw_if_interrupted();
}

}  // namespace wisdom
