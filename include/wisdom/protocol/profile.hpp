#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "wisdom/core/json_fwd.hpp"
#include "wisdom/core/units.hpp"

/// What a profiled worker tells, as docs/worker-protocol.md describes it.
namespace wisdom::protocol {

/// "1" in the one process that is profiled. A request would come too late for a worker's imports.
inline constexpr const char* kProfileVariable = "WISDOM_BENCH_PROFILE";

/// What a process has used, on all its threads. A counter that the kernel hides is absent.
struct Usage {
  std::optional<std::int64_t> cpu_ns;
  std::optional<std::int64_t> read_bytes;  ///< Through `read` and its like, so not through a mapping.
  std::optional<std::int64_t> disk_bytes;  ///< From storage, in whatever way.
  std::optional<std::int64_t> minor_faults, major_faults;
  std::optional<std::int64_t> rss_gained_bytes;

  /// Adds what was used between two readings.
  void add(const Usage& before, const Usage& after);
};

/// Since the process began.
[[nodiscard]] Usage read_usage(int pid);

/// A stretch of time with a name.
struct Span {
  std::string name;
  std::optional<Duration> start;  ///< On `Clock`. Without one, it is the self time of `count` calls together.
  Duration time{};
  std::int64_t count = 1;

  [[nodiscard]] static Span between(std::string label, Clock::time_point from, Clock::time_point to);
};

void to_json(Json& json, const Usage& usage);
void from_json(const Json& json, Usage& usage);
void to_json(Json& json, const Span& span);
void from_json(const Json& json, Span& span);

}  // namespace wisdom::protocol
