#pragma once

#include <string>

#include "cache.hpp"
#include "source.hpp"

namespace wisdom::hub {

/// A hub model at a branch, tag or commit. Both are checked, and safe as parts of a path.
struct HubName {
  std::string repo;
  std::string revision;
};

struct Cached {
  Located located;
  Names doubts;  ///< Optional files that count as absent only because nobody has asked the hub.
};

/// From the cache alone.
[[nodiscard]] Cached locate_cached(const HubName& model, const Parts& parts);

/// For a hub model that is known to have none of these files.
[[nodiscard]] Error not_in_repository(const HubName& model, const Names& names, Need need);

}  // namespace wisdom::hub
