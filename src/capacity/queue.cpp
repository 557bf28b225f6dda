#include "wisdom/capacity/queue.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <utility>

namespace wisdom::capacity {

std::vector<Duration> poisson_arrivals(double rate, std::size_t count, std::uint32_t seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> moment(0, 1e9 * static_cast<double>(count) / rate);
  std::vector<Duration> due(count);
  std::ranges::generate(due, [&] { return Duration(std::llround(moment(random))); });
  std::ranges::sort(due);
  return due;
}

std::vector<std::size_t> deal_inputs(std::size_t inputs, std::size_t count, std::size_t stretch, std::uint32_t seed) {
  std::mt19937 random(seed);
  stretch = std::max(stretch, inputs);
  std::vector<std::size_t> dealt((count + stretch - 1) / stretch * stretch);
  for (std::size_t at = 0; at < dealt.size(); ++at) dealt[at] = at % inputs;
  for (std::size_t at = 0; at < dealt.size(); at += stretch)
    std::ranges::shuffle(std::span(dealt).subspan(at, stretch), random);
  dealt.resize(count);
  return dealt;
}

std::optional<Claim> Queue::claim(Duration now) {
  const auto left = std::span(traffic_->due).subspan(next_);
  if (left.empty()) return std::nullopt;
  const auto batch = left.first(std::min(left.size(), traffic_->largest_batch));
  auto ready = batch.front() + traffic_->max_wait;
  if (batch.size() == traffic_->largest_batch) ready = std::min(ready, batch.back());
  const auto start = std::max(now, ready);
  if (start > traffic_->closing) return std::nullopt;
  const auto count = static_cast<std::size_t>(std::ranges::upper_bound(batch, start) - batch.begin());
  return Claim{std::exchange(next_, next_ + count), count, start};
}

}  // namespace wisdom::capacity
