#pragma once

#include <map>
#include <string>
#include <vector>

#include "wisdom/record/profile.hpp"

namespace wisdom::runner {

using Spans = std::vector<protocol::Span>;

/// Adds up times under their names.
class Tally {
 public:
  void add(const std::string& name, Duration time, std::optional<std::int64_t> count = std::nullopt);
  [[nodiscard]] record::SelfTimes heaviest(std::size_t most) const;

 private:
  std::map<std::string, record::SelfTime> entries_;
};

/// A span lies within those that had begun and not ended at its start, and ends with them at the latest.
[[nodiscard]] Tally operator_times(Spans operators);

/// Each layer under its path. Of the parts, `tokenize` and `decode` count as layers, and none is in a path.
[[nodiscard]] Tally layer_times(Spans layers, const Spans& parts);

/// Spans that nest, drawn as one row.
struct Track {
  std::string name;
  Spans spans;
};

/// In the Trace Event Format, which Perfetto opens, with `origin` as time 0. It holds the `most` longest spans.
[[nodiscard]] std::string to_trace(const std::string& title, std::vector<Track> tracks, Clock::time_point origin,
                                   std::size_t most);

}  // namespace wisdom::runner
