#pragma once

#include <optional>
#include <string>

#include "wisdom/core/json.hpp"
#include "wisdom/protocol/lines.hpp"

namespace wisdom::server {

/// A generated answer, as OpenAI's server-sent events or its one whole reply tell it.
struct Generated {
  std::string text;
  int chunks = 0;  ///< That had text. The first of a chat has only a role.
  Clock::time_point first_text, last_text;
  Duration longest_gap{};
  bool has_choice = false;
  std::optional<std::string> finish_reason;
  Clock::time_point finished;             ///< When that came.
  std::optional<Clock::time_point> done;  ///< When "[DONE]" came.
  Json counts = Json::object();           ///< The last `usage` and `timings`.

  /// Throws `Json::exception` for a chunk of another form.
  void add(const Json& chunk, Clock::time_point now);
};

class EventStream {
 public:
  /// Returns the event that is an error, or is no chunk. Nothing after it is read.
  [[nodiscard]] std::optional<std::string> add(std::string_view bytes, Clock::time_point now);

  [[nodiscard]] const Generated& generated() const { return generated_; }

 private:
  [[nodiscard]] bool read_line(std::string_view line, Clock::time_point now);

  protocol::LineBuffer lines_;
  std::string data_;  ///< Of an event that spans several lines.
  bool in_error_ = false;
  Generated generated_;
};

/// Whether a reply that is JSON tells of an error, whatever its status.
[[nodiscard]] bool is_error(const Json& reply);

}  // namespace wisdom::server
