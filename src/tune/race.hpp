#pragma once

#include "entrant.hpp"

namespace wisdom::tune {

/// Of screened entrants, with the baseline unless that broke a budget. It drops all that are fit but the leader, which
/// it returns, unless the baseline is as good. No round begins after `deadline`. Throws `Interrupted`.
[[nodiscard]] Entrant* race(std::vector<Entrant*> field, const metrics::Metric& goal, Clock::time_point deadline,
                            const runner::Observer& observer);

}  // namespace wisdom::tune
