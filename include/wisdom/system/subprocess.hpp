#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "wisdom/core/files.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/system/process_tree.hpp"

namespace wisdom::system {

struct Command {
  std::vector<std::string> words;
  std::map<std::string, std::string> environment;  ///< Set on top of ours.
};

[[nodiscard]] std::map<std::string, std::string> our_environment();

/// Of the programs that come with ours.
[[nodiscard]] fs::path programs_folder();

/// A process with an empty stdin. It and all that it starts die with this object, or with us, however they detach.
class Subprocess {
 public:
  /// Throws `std::system_error` if the program cannot be started.
  explicit Subprocess(const Command& command);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] Clock::time_point spawned() const { return spawned_; }
  /// Our end of the socket that is its descriptor 3. It doesn't block, and tells who sent what it receives.
  [[nodiscard]] int channel() const { return channel_.get(); }
  /// Its stdout and stderr. It doesn't block.
  [[nodiscard]] int output() const { return output_.get(); }

  /// It, and all that it started and that still runs.
  [[nodiscard]] std::vector<Member> tree() const;
  void stop_all() const;
  void continue_all() const;
  [[nodiscard]] bool has_ended() const;
  /// Kills what is left of the tree, and returns the child's status as `waitpid` gives it.
  int end();

 private:
  pid_t keeper_ = -1;
  pid_t pid_ = -1;
  std::optional<int> status_;
  Clock::time_point spawned_;
  Descriptor channel_, output_, control_;
};

/// As a shell gives it for a status of `waitpid`: a death by a signal is 128 plus its number.
[[nodiscard]] int exit_code_of(int status);

struct Finished {
  int exit_code = 127;
  std::string output;  ///< Its stdout and stderr, or why it could not be started.
  bool timed_out = false;

  [[nodiscard]] bool succeeded() const { return exit_code == 0; }
};

/// Without a timeout, a process is ended once it has said nothing for so long.
inline constexpr Duration kLongestSilence = std::chrono::minutes(10);

/// For a long command, of whose output only the end is kept. Throws `Interrupted`.
[[nodiscard]] Finished run_limited(const Command& command, std::optional<Duration> timeout);

/// For a short command. It is ended after `timeout`, but not by an interrupt, since it may be what cleans up.
[[nodiscard]] Finished run_to_end(const Command& command, Duration timeout);

/// For a long command, whose output goes to `show` as it comes. Returns whether it succeeded. Throws `Interrupted`.
[[nodiscard]] bool run_showing(const Command& command, const std::function<void(std::string_view)>& show);

}  // namespace wisdom::system
