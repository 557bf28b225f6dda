#pragma once

#include "client.hpp"
#include "snapshot.hpp"

namespace wisdom::hub {

struct Fetch {
  Network network = Network::fetch_missing;
  Effort effort = Effort::full;  ///< Until a download begins, which shows that the hub is there.
  Progress progress;
  RetryPolicy retry_policy;
};

/// From the hub, through the cache. All files are of one commit, even if the branch moves meanwhile.
[[nodiscard]] Located locate_online(const HubName& model, const Parts& parts, const Fetch& fetch);

}  // namespace wisdom::hub
