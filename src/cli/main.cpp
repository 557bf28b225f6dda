#include <csignal>

#include "wisdom/cli/execute.hpp"
#include "wisdom/core/interrupt.hpp"

int main(int count, char** words) {
  wisdom::catch_interrupts();
  // A closed pipe or a size limit is then a failed write, and the results are still saved.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return wisdom::cli::execute({words + 1, words + count});
}
