#include "wisdom/runner/clock_check.hpp"

#include <numeric>

#include <fmt/format.h>

#include "wisdom/inputs/tensors.hpp"

namespace wisdom::runner {
namespace {

using namespace std::chrono_literals;

// What an honest worker may spend outside its timer, on a busy machine too.
constexpr Duration kForProcess = 50ms;
constexpr Duration kForRequest = 5ms;
constexpr Duration kForCall = 200us;

}  // namespace

void ClockCheck::add(const protocol::Samples& samples, Duration observed) {
  const auto claimed = samples.elapsed.value_or(std::reduce(samples.whole.begin(), samples.whole.end()));
  claimed_ = std::min(claimed_ + claimed, kLongestDuration);
  observed_ += observed;
  ++requests_;
  calls_ += std::ssize(samples.whole);
}

std::optional<std::string> ClockCheck::doubt(const Settings& settings) const {
  const auto both = fmt::format("The worker says that its calls took {}, and by our own clock they took {}",
                                format_duration(claimed_), format_duration(observed_));
  // The slack is for clocks that tick at slightly different rates.
  if (claimed_ > observed_ * 1.05 + 1ms)
    return both + ", so its times are wrong. Give them in nanoseconds, and if calls overlap, send elapsed_ns.";
  // Our own workers, and any that is fed tensors, do much that rightly isn't timed.
  if (!settings.worker || inputs::takes_tensors(settings)) return std::nullopt;
  if (observed_ <= 2 * claimed_ + kForProcess + requests_ * kForRequest + calls_ * kForCall) return std::nullopt;
  return both +
         ", so its times may be too short. Give them in nanoseconds, and let all of a call's work end inside its "
         "timer.";
}

}  // namespace wisdom::runner
