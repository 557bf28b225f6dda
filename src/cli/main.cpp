#include <csignal>

#include <fcntl.h>
#include <unistd.h>

#include "wisdom/cli/execute.hpp"
#include "wisdom/core/interrupt.hpp"

int main(int count, char** words) {
  // Or a file of ours would take the number of a closed stream, and get what is printed there.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  wisdom::catch_interrupts();
  // A closed pipe or a size limit is then a failed write, and the results are still saved.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return wisdom::cli::execute({words + 1, words + count});
}
