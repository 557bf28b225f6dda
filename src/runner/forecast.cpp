#include "forecast.hpp"

#include <fmt/format.h>

#include "wisdom/metrics/samples.hpp"

namespace wisdom::runner {
namespace {

constexpr double kWorthTellingNs = 10e9;
constexpr double kWorthShorteningNs = 300e9;

}  // namespace

void Forecast::show(double left_ns) const {
  observer_.activity(
      fmt::format("{} {} of {}{}", is_attached(settings_) ? "round" : "process", process_, settings_.processes,
                  left_ns < kWorthTellingNs ? "" : fmt::format(", about {} left", format_roughly(left_ns))));
}

void Forecast::begin_process(int process) {
  process_ = process;
  show(process == 1 ? 0 : metrics::in_ns(awake_now() - start_) / (process - 1) * (settings_.processes - process + 1));
}

void Forecast::expect(Duration rest) {
  if (process_ != 1) return;
  const double whole_ns = metrics::in_ns(marked_ - start_ + rest) * settings_.processes;
  const double left_ns = whole_ns - metrics::in_ns(awake_now() - start_);
  if (left_ns >= kWorthTellingNs) show(left_ns);
  if (whole_ns < kWorthShorteningNs || settings_.given.contains("processes") || std::exchange(advised_, true)) return;
  observer_.advice(
      fmt::format("This will take about {}. To shorten it, use fewer --processes (an interval takes {}){}, or fewer "
                  "inputs with --sentences or --text.",
                  format_roughly(whole_ns), stats::kFewestForInterval, settings_.repeats > 1 ? " or --repeats" : ""));
}

}  // namespace wisdom::runner
