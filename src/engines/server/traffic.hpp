#pragma once

#include "served_model.hpp"

namespace wisdom::server {

/// Sends each request when it is due, however many are in flight, and then tells the front end what came of them.
/// Returns the share of that time for which we were busy.
[[nodiscard]] double send_traffic(ServedModel& model, const protocol::TrafficRequest& request);

}  // namespace wisdom::server
