#pragma once

#include <map>
#include <optional>
#include <string>

#include "wisdom/runner/session.hpp"
#include "wisdom/runner/spans.hpp"

namespace wisdom::runner {

/// All that is learnt about the profiled process: what it tells, and what can be seen from outside.
class ProfileLog {
 public:
  /// For each message of the worker, as it arrives. Throws for one that breaks the protocol.
  void hear(const std::string& type, const Json& message, int pid);
  /// Around a stage during which the worker is idle at both ends.
  void begin(int pid);
  void end(protocol::Stage stage, Duration time, int pid);

  /// Whether its hello said that it obeys `profile`.
  [[nodiscard]] bool worker_profiles() const { return worker_profiles_; }
  [[nodiscard]] record::Phase phase(const std::string& name, Duration time) const;
  [[nodiscard]] record::Inference inference(const protocol::Samples& samples);
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  [[nodiscard]] std::string take_trace(const std::string& title, Clock::time_point spawned);

 private:
  struct Costs {
    std::optional<protocol::Usage> told, seen;
    bool too_short_to_see = false;
    Tally activities, packages, functions;
  };

  void take_spans(const Json& message);
  void take_costs(const Json& message);

  bool worker_profiles_ = false;
  protocol::Usage before_;
  std::map<std::string, Costs> costs_;
  std::map<std::string, Spans> spans_;  ///< By kind.
  std::size_t entries_ = 0;
  Spans outer_stages_, seen_stages_;  ///< Those around the load, and those within it as its messages show them.
  std::vector<std::string> notes_;
};

}  // namespace wisdom::runner
