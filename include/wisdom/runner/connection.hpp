#pragma once

#include <functional>
#include <optional>
#include <string>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/protocol/lines.hpp"
#include "wisdom/record/run.hpp"
#include "wisdom/runner/memory_watch.hpp"
#include "wisdom/system/subprocess.hpp"

namespace wisdom::runner {

struct Limits {
  std::optional<Duration> timeout;  ///< Counted from `start`. Without one, only a long silence ends a worker.
  Clock::time_point start = awake_now();
  std::optional<double> memory_bytes;  ///< Resident, of the worker and its descendants.
  bool watch_memory = false;           ///< Even without a limit, since the worker may start other processes.
  std::function<void(std::string_view)> log;

  /// Throws `WorkerLost` once the timeout has passed.
  void check_time() const;
  /// Sleeps, but not past the timeout or an interrupt, at which it throws.
  void pause(Duration time) const;
};

/// Thrown when a worker cannot go on. Whoever catches it knows the stage.
struct WorkerLost : std::runtime_error {
  WorkerLost(record::Status lost_as, const std::string& message) : std::runtime_error(message), status(lost_as) {}

  record::Status status;
  std::optional<std::string> signal;
  std::optional<int> exit_code;
  std::optional<std::string> lacks;  ///< The package that its Python doesn't have.
  bool final = false;                ///< No other back end would do better.
};

/// Lines to and from a worker. Every wait drains its log, and throws `WorkerLost` or `Interrupted`.
class Connection {
 public:
  Connection(const system::Command& command, Limits limits);

  /// The line leaves during the next `receive`.
  void send(std::string line);
  [[nodiscard]] std::string receive();
  /// Moves the timeout later.
  void extend(Duration by) { limits_.start += by; }
  /// Replaces the timeout.
  void time_out_after(Duration time);
  /// Gives the worker a moment to leave by itself.
  void close();

  [[nodiscard]] const system::Subprocess& process() const { return *process_; }
  /// The process that speaks to us, which a wrapper script may have started.
  [[nodiscard]] pid_t speaker() const { return speaker_; }
  /// From now on the speaker is only a client, and memory is that of this server, which it started.
  void measure_server(pid_t pid) { server_ = pid; }
  [[nodiscard]] pid_t measured() const { return server_.value_or(speaker_); }
  /// The whole tree, less any client.
  [[nodiscard]] std::vector<system::Member> measured_tree() const;
  [[nodiscard]] const std::string& start_of_log() const { return start_of_log_; }
  [[nodiscard]] MemoryWatch& memory() { return memory_; }
  /// Brings that up to date. Call it between timings.
  const MemoryWatch& look_at_memory();
  /// Ends the worker, and gives the last lines that it printed.
  [[nodiscard]] std::string end_and_take_log();

 private:
  /// Returns whether the channel had anything.
  bool wait(Duration longest);
  void watch_memory();
  void read_channel();
  void write_channel();
  bool read_log();
  void await_exit(Duration longest);
  [[noreturn]] void explain_death();

  Limits limits_;
  std::optional<std::int64_t> kills_before_;
  std::optional<system::Subprocess> process_;
  pid_t speaker_ = 0;
  std::optional<pid_t> server_;
  MemoryWatch memory_;
  Clock::time_point next_look_;
  protocol::LineBuffer incoming_;
  std::string outgoing_;
  std::size_t sent_ = 0;
  std::string start_of_log_, log_;
  bool channel_open_ = true;
  bool log_open_ = true;
};

}  // namespace wisdom::runner
