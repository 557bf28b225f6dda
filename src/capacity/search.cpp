#include "wisdom/capacity/search.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/metrics/capacity_summary.hpp"

namespace wisdom::capacity {
namespace {

using namespace std::chrono_literals;

/// By default a trial has so many requests beyond the percentile, and so many in all.
constexpr double kRequestsInTail = 10;
constexpr double kLeastByDefault = 200;

/// The search ends once its bounds are this close, or before its trials take more than so many times the first.
constexpr double kResolution = 0.05;
constexpr double kSearchLength = 8;

constexpr std::size_t kSaturatedCalls = 24;
/// A server gets so many times more requests at once, for as long as it then answers so much more.
constexpr std::size_t kInFlightStep = 4;
constexpr double kWorthMoreInFlight = 1.1;
constexpr std::size_t kMostInFlight = 4096;

/// To three digits, so that a rate can be typed as it is shown.
double rounded(double rate) { return std::stod(fmt::format("{:.3g}", rate)); }

class Explorer {
 public:
  Explorer(record::CapacityCase& capacity_case, const Plan& plan, const Serve& serve)
      : case_(capacity_case),
        plan_(plan),
        serve_(serve),
        is_server_(backends::is_served(capacity_case.result.settings)),
        batch_(static_cast<std::size_t>(capacity_case.result.settings.batch)),
        seeds_(plan.seed) {}

  bool measure_alone() {
    const auto count = std::max(fewest_requests(plan_.highest_objective()), std::size_t{72});
    Traffic traffic{.due = std::vector<Duration>(count)};
    // A server may take seconds for a request, and yet answer hundreds at once, so this could far outlast its trials.
    if (is_server_) traffic.closing = plan_.duration * (plan_.rates.empty() ? static_cast<int>(kSearchLength) : 1);
    return burst(std::move(traffic), "one request at a time", case_.capacity.alone);
  }

  bool measure_saturated() {
    // A server gets no more than the rates that were asked for.
    if (is_server_) return !plan_.rates.empty() || saturate_server();
    const auto& alone = case_.capacity.alone;
    const auto workers = case_.capacity.replicas.size();
    const Duration single = *alone.back().answered / std::ssize(alone);
    const auto singles = static_cast<Duration::rep>(std::max(kSaturatedCalls, 4 * batch_));
    const auto batches = std::max(kMostRequests / batch_, kSaturatedCalls * workers);
    return burst({.due = std::vector<Duration>(batches * batch_),
                  .workers = workers,
                  .largest_batch = batch_,
                  .closing = std::max(plan_.duration * 2 / 5, single * singles)},
                 "as many requests as they can take", case_.capacity.saturated);
  }

  bool try_rate(double rate) {
    const auto count = requests_at(rate);
    // A draw of its own, or one rare burst would recur at every rate. The n-th trials of all splits share theirs.
    const auto seed = static_cast<std::uint32_t>(seeds_());
    Traffic traffic{.due = poisson_arrivals(rate, count, seed),
                    .inputs = deal_inputs(case_.result.sentences.size(), count, count, seed),
                    .workers = is_server_ ? kMostInFlight : case_.capacity.replicas.size(),
                    .largest_batch = batch_,
                    .max_wait = plan_.max_wait};
    // Whatever still waits by then has missed the objective, however long we go on.
    traffic.closing =
        traffic.due.back() + plan_.max_wait + std::max<Duration>(2 * metrics::longest_limit(case_.capacity), 1s);
    auto [calls, ending, client_share] =
        serve_(traffic, fmt::format("{} for {}", metrics::format_rate(rate), format_ns(1e9 * seconds_at(rate))));
    record::Trial trial{rate, std::move(traffic.due), std::move(calls), ending == Ending::cut_short, client_share};
    if (trial.cut_short) keep_answered(trial);
    if (!trial.due.empty()) case_.capacity.trials.push_back(std::move(trial));
    return ending == Ending::whole;
  }

  void search() {
    const double ceiling = *metrics::ceiling(case_);
    double low = 0;
    double high = ceiling;
    double seconds_left = kSearchLength * seconds_at(ceiling / 2);
    while (high - low > kResolution * high) {
      const double rate = rounded((low + high) / 2);
      seconds_left -= seconds_at(rate);
      if (seconds_left < -1e-3 * seconds_at(rate)) break;
      if (!try_rate(rate)) return;
      const bool held = metrics::summarize(case_.capacity.trials.back(), case_).finding == metrics::Finding::held;
      (held ? low : high) = rate;
    }
    // The curve would otherwise begin halfway.
    if (low >= case_.capacity.trials.front().rate) try_rate(rounded(ceiling / 4));
  }

 private:
  [[nodiscard]] std::size_t requests_at(double rate) const {
    const double least = plan_.min_requests
                             ? static_cast<double>(*plan_.min_requests)
                             : std::max(kRequestsInTail / (1 - plan_.highest_objective().share()), kLeastByDefault);
    const double wanted = std::max(rate * std::chrono::duration<double>(plan_.duration).count(), least);
    return static_cast<std::size_t>(std::llround(std::min(wanted, static_cast<double>(kMostRequests))));
  }

  [[nodiscard]] double seconds_at(double rate) const { return static_cast<double>(requests_at(rate)) / rate; }

  /// For requests that are all due at once. Any number of them has nearly the mix of the whole inputs.
  bool burst(Traffic traffic, const std::string& purpose, std::vector<record::Call>& kept) {
    traffic.inputs = deal_inputs(case_.result.sentences.size(), traffic.due.size(), 1, plan_.seed);
    auto served = serve_(traffic, purpose);
    if (served.ending == Ending::whole) kept = std::move(served.calls);
    client_share_ = served.client_share.value_or(0);
    return !kept.empty();
  }

  /// Only trying shows how many requests a server works on at once.
  bool saturate_server() {
    auto& capacity = case_.capacity;
    capacity.saturated = capacity.alone;
    capacity.in_flight = 1;
    for (auto in_flight = kInFlightStep; metrics::ceiling(case_); in_flight *= kInFlightStep) {
      const double best = *metrics::ceiling(case_);
      // Each of them several times over, so that the ragged end counts for little.
      const Duration turn(std::llround(1e9 * static_cast<double>(*capacity.in_flight) / best));
      std::vector<record::Call> calls;
      if (!burst({.due = std::vector<Duration>(kMostRequests),
                  .workers = in_flight,
                  .closing = std::max(plan_.duration / 4, 8 * turn)},
                 fmt::format("{} requests at once", in_flight), calls))
        return false;
      const double rate = metrics::answers_per_second(calls).value_or(0);
      if (rate <= best) return true;
      capacity.saturated = std::move(calls);
      capacity.in_flight = in_flight;
      const bool still_rising = rate >= kWorthMoreInFlight * best;
      capacity.client_limited =
          client_share_ > metrics::kBusyClient || (still_rising && in_flight * kInFlightStep >= kMostInFlight);
      if (!still_rising || capacity.client_limited) return true;
    }
    return false;
  }

  static void keep_answered(record::Trial& trial) {
    auto& calls = trial.calls;
    calls.erase(std::ranges::find_if(calls, [](const auto& call) { return !call.answered && !call.error; }),
                calls.end());
    std::size_t answered = 0;
    for (const auto& call : calls) answered += call.requests;
    trial.due.resize(answered);
  }

  record::CapacityCase& case_;
  const Plan& plan_;
  const Serve& serve_;
  bool is_server_;
  std::size_t batch_;
  std::mt19937 seeds_;
  double client_share_ = 0;  ///< In the last burst.
};

}  // namespace

record::Objective Plan::highest_objective() const {
  auto all = more_objectives;
  all.push_back(objective);
  return std::ranges::max(all, {}, &record::Objective::percentile);
}

std::size_t fewest_requests(const record::Objective& objective) {
  // The rule of `stats::percentile`, solved for the count.
  return static_cast<std::size_t>(std::ceil(std::log(0.025) / std::log(objective.share())));
}

void explore(record::CapacityCase& capacity_case, const Plan& plan, const Serve& serve) {
  Explorer explorer(capacity_case, plan, serve);
  if (!explorer.measure_alone() || !explorer.measure_saturated()) return;
  for (const double rate : plan.rates) {
    if (!explorer.try_rate(rate)) return;
  }
  if (plan.rates.empty() && !metrics::idle_miss(capacity_case.capacity)) explorer.search();
}

}  // namespace wisdom::capacity
