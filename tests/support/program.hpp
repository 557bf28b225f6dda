#pragma once

#include <functional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "support/scratch.hpp"

namespace wisdom::test {

/// The `--worker` command of tests/workers/test_worker.cpp with these orders.
[[nodiscard]] std::string test_worker(std::string_view orders = "");

/// tests/workers/test_server.cpp
[[nodiscard]] std::string test_server_program();

struct Outcome {
  int code = 0;  ///< The exit code, or minus the signal that ended it.
  std::string out, err;
};

/// wisdom-bench itself, running in `folder`, which holds its cache as well.
class Program {
 public:
  Program(const Scratch& folder, const std::vector<std::string>& words);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  void signal(int number) const;
  /// What it has printed on stderr so far.
  [[nodiscard]] std::string err() const;
  Outcome wait();

 private:
  Scratch streams_;
  pid_t pid_ = 0;
};

Outcome run_program(const Scratch& folder, const std::vector<std::string>& words);

/// Fails the test if `condition` doesn't come true within a minute.
void eventually(const std::function<bool()>& condition);

/// Whether the process exists and is no zombie.
[[nodiscard]] bool is_alive(pid_t pid);

}  // namespace wisdom::test
