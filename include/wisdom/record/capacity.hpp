#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "wisdom/record/run.hpp"

/// What the `run.json` of `capacity` holds. Its types are its own, so that no verdict on plain runs can be asked of it.
namespace wisdom::record {

/// What an objective may be about. Like latency, a first token counts from when its request was due.
enum class Figure { latency, first_token, later_token };

inline constexpr auto kFigureNames = std::to_array<std::string_view>({"latency", "first_token", "later_token"});

[[nodiscard]] constexpr std::string_view name_of(Figure figure) {
  return kFigureNames[static_cast<std::size_t>(figure)];
}

/// "p95=200ms", "first_token:p95=500ms"
struct Objective {
  double percentile = 95;
  Duration limit{};
  Figure figure = Figure::latency;

  [[nodiscard]] double share() const { return percentile / 100; }
};

/// A batch of the oldest waiting requests, on one worker. Times count from the start of its trial.
struct Call {
  std::size_t worker = 0;
  std::size_t requests = 1;
  Duration planned{};  ///< When a front end that is never late would have sent it.
  Duration sent{};
  std::optional<Duration> answered;      ///< Absent if the worker was lost, or with an `error`.
  std::optional<Duration> model;         ///< How long it took by the worker's own clock. A server has none.
  std::optional<protocol::Reply> reply;  ///< Of a server, or of a model that generates.
  std::optional<std::string> error;      ///< What a server gave in place of an answer.
};

/// A stream of requests at one rate.
struct Trial {
  double rate = 0;                     ///< Requests a second.
  std::vector<Duration> due;           ///< Ascending.
  std::vector<Call> calls;             ///< They take the requests in order. Any that are left over were never sent.
  bool cut_short = false;              ///< By an interrupt or the timeout. It then holds only what was answered.
  std::optional<double> client_share;  ///< Of its time, for how much a server's client was busy.
};

struct Replica {
  std::optional<Duration> ready;  ///< From when all were started to its first answer.
  std::optional<std::uint64_t> pss_bytes, private_bytes;
  bool lost = false;
};

struct Capacity {
  Objective objective;
  Duration max_wait{};
  std::uint32_t seed = 1;
  std::vector<Replica> replicas;
  std::vector<Call> alone;      ///< Single requests, one after another, on one worker.
  std::vector<Call> saturated;  ///< Full batches, with no worker ever waiting for one.
  std::vector<Trial> trials;    ///< In the order in which they ran.
  std::vector<Objective> more_objectives;
  std::optional<std::size_t> in_flight;  ///< How many requests a server had at once, in `saturated`.
  bool client_limited = false;           ///< That server might have answered more, had our client asked for more.

  [[nodiscard]] std::vector<Objective> objectives() const {
    auto all = more_objectives;
    all.insert(all.begin(), objective);
    return all;
  }
};

/// One way to deal the cores to workers and threads.
struct CapacityCase {
  Case result;  ///< Its samples are those of one process by itself; its status is that of the whole split.
  Capacity capacity;
};

struct CapacityRun {
  Origin origin;
  std::vector<CapacityCase> cases;
};

}  // namespace wisdom::record
