#include "wisdom/core/interrupt.hpp"

#include <csignal>

#include <poll.h>
#include <sys/eventfd.h>

namespace wisdom {
namespace {

volatile std::sig_atomic_t signalled = 0;
int event = -1;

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
}

bool interrupted() { return signalled != 0; }

void throw_if_interrupted() {
  if (interrupted()) throw Interrupted{};
}

int interrupt_descriptor() { return event; }

void sleep_for(Duration duration) {
  pollfd wait{.fd = event, .events = POLLIN};
  poll(&wait, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(duration).count()));
  throw_if_interrupted();
}

}  // namespace wisdom
