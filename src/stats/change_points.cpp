#include "wisdom/stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "wisdom/stats/student.hpp"

namespace wisdom::stats {
namespace {

/// In deviations from the median of its neighbours: a value further off is odd, and counts as if it lay here.
constexpr double kFurthest = 2.5;
/// In variances, what a step must take off the squared error to be proposed. The test that follows asks for more.
constexpr double kStepCost = 10;
/// Likewise, by how much a slope must beat one step.
constexpr double kSlopeCost = 2;
constexpr std::size_t kShortestSlope = 10;
constexpr double kMostCorrelation = 0.8;

double real(std::size_t count) { return static_cast<double>(count); }

Values without_odd_ones(const Values& values, double noise) {
  const auto window = std::min(2 * kShortestLevel - 1, values.size());
  Values tamed;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const auto first = std::min(at - std::min(at, window / 2), values.size() - window);
    const auto around = std::span(values).subspan(first, window);
    const double usual = median({around.begin(), around.end()});
    const double off = values[at] - usual;
    // One that is far off says nothing at all about the level.
    tamed.push_back(
        std::abs(off) > 2 * kFurthest * noise ? usual : usual + std::clamp(off, -kFurthest * noise, kFurthest * noise));
  }
  return tamed;
}

class Fitter {
 public:
  Fitter(const Values& values, double alpha, double least_noise)
      : noise_(std::max(usual_noise(values), least_noise)),
        least_noise_(least_noise),
        alpha_(alpha),
        values_(without_odd_ones(values, noise_)),
        sums_(values.size() + 1) {
    std::partial_sum(values_.begin(), values_.end(), sums_.begin() + 1);
  }

  [[nodiscard]] Course run() const {
    auto levels = as_levels(propose());
    while (const auto weakest = weakest_step(levels)) {
      std::erase(levels.steps, *weakest);
      levels = as_levels(settled(levels.steps));
    }
    const auto slope = as_slope();
    const double steps_cost = kStepCost * (real(std::max<std::size_t>(levels.steps.size(), 1)) - 1);
    return slope && error_of(*slope) + (kSlopeCost - steps_cost) * noise_ * noise_ < error_of(levels) ? *slope : levels;
  }

 private:
  using Steps = std::vector<std::size_t>;

  [[nodiscard]] double mean(std::size_t first, std::size_t end) const {
    return (sums_[end] - sums_[first]) / real(end - first);
  }
  /// What one level for these values takes off their squares.
  [[nodiscard]] double gain(std::size_t first, std::size_t end) const {
    return mean(first, end) * (sums_[end] - sums_[first]);
  }

  /// The best of all partitions, by dynamic programming.
  [[nodiscard]] Steps propose() const {
    const auto count = values_.size();
    Values best(count + 1, -std::numeric_limits<double>::infinity());
    Steps start(count + 1);
    best[0] = 0;
    for (auto end = kShortestLevel; end <= count; ++end) {
      for (std::size_t first = 0; first + kShortestLevel <= end; ++first) {
        const double score = best[first] + gain(first, end) - kStepCost * noise_ * noise_;
        if (score > best[end]) std::tie(best[end], start[end]) = std::pair(score, first);
      }
    }
    Steps steps;
    for (auto at = start[count]; at > 0; at = start[at]) steps.insert(steps.begin(), at);
    return steps;
  }

  [[nodiscard]] std::pair<std::size_t, std::size_t> around(const Steps& steps, std::size_t at) const {
    return {at == 0 ? 0 : steps[at - 1], at + 1 < steps.size() ? steps[at + 1] : values_.size()};
  }

  /// Each at its best place between its neighbours.
  [[nodiscard]] Steps settled(Steps steps) const {
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const auto [first, end] = around(steps, at);
      for (auto place = first + kShortestLevel; place + kShortestLevel <= end; ++place) {
        if (gain(first, place) + gain(place, end) > gain(first, steps[at]) + gain(steps[at], end)) steps[at] = place;
      }
    }
    return steps;
  }

  [[nodiscard]] Course as_levels(const Steps& steps) const {
    Course course{.steps = steps};
    for (std::size_t at = 0; at <= steps.size(); ++at) {
      const auto end = at < steps.size() ? steps[at] : values_.size();
      course.fitted.resize(end, mean(course.fitted.size(), end));
    }
    return course;
  }

  [[nodiscard]] double error_of(const Course& course, std::size_t lag = 0) const {
    double sum = 0;
    for (auto at = lag; at < values_.size(); ++at)
      sum += (values_[at] - course.fitted[at]) * (values_[at - lag] - course.fitted[at - lag]);
    return sum;
  }

  /// Two-sided, for an estimate whose variance is `weight` times a value's, and which could have been found at any
  /// place.
  [[nodiscard]] double p_of(double estimate, double weight, const Course& course) const {
    const double count = real(values_.size());
    const double freedom = count - real(std::max<std::size_t>(course.steps.size(), 1) + 1);
    const double error = error_of(course);
    // A machine that is slow for days makes neighbours alike, and a mean of them less sure.
    const double alike = error > 0 ? std::clamp(error_of(course, 1) / error, 0.0, kMostCorrelation) : 0;
    const double of_one = std::max(error / freedom, least_noise_ * least_noise_) * (1 + alike) / (1 - alike);
    return 2 * (count - real(2 * kShortestLevel - 1)) * p_of_growth(std::abs(estimate), weight * of_one, freedom);
  }

  /// Empty if all are beyond doubt.
  [[nodiscard]] std::optional<std::size_t> weakest_step(const Course& course) const {
    std::optional<std::size_t> weakest;
    double largest = alpha_;
    for (std::size_t at = 0; at < course.steps.size(); ++at) {
      const auto [first, end] = around(course.steps, at);
      const auto step = course.steps[at];
      const double p = p_of(mean(step, end) - mean(first, step), 1 / real(step - first) + 1 / real(end - step), course);
      if (p > largest) std::tie(largest, weakest) = std::pair(p, step);
    }
    return weakest;
  }

  /// By least squares, for each place at which it might begin. Empty unless it is beyond doubt.
  [[nodiscard]] std::optional<Course> as_slope() const {
    const auto count = values_.size();
    const double level = mean(0, count);
    struct Line {
      std::size_t from = 0;
      double middle = 0, spread = 1, slope = 0;
    } best;
    for (std::size_t from = 0; from + kShortestSlope <= count; ++from) {
      const double last = real(count - 1 - from);
      Line line{from, last * (last + 1) / 2 / real(count)};
      line.spread = last * (last + 1) * (2 * last + 1) / 6 - line.middle * line.middle * real(count);
      for (auto at = from; at < count; ++at) line.slope += real(at - from) * (values_[at] - level) / line.spread;
      if (line.slope * line.slope * line.spread > best.slope * best.slope * best.spread) best = line;
    }
    if (best.slope == 0) return std::nullopt;
    Course course{.slope_from = best.from};
    for (std::size_t at = 0; at < count; ++at)
      course.fitted.push_back(level + best.slope * (real(at - std::min(at, best.from)) - best.middle));
    return p_of(best.slope, 1 / best.spread, course) <= alpha_ ? std::optional(course) : std::nullopt;
  }

  double noise_, least_noise_, alpha_;
  Values values_;
  Values sums_;  ///< Of the values before each place.
};

}  // namespace

double usual_noise(const Values& values) {
  // The smaller four fifths of the distances between normal values have this mean, in deviations of one value.
  constexpr double kKept = 0.8;
  constexpr double kTheirMean = 0.790;
  Values distances;
  for (std::size_t at = 1; at < values.size(); ++at) distances.push_back(std::abs(values[at] - values[at - 1]));
  std::ranges::sort(distances);
  distances.resize(static_cast<std::size_t>(std::lround(kKept * real(distances.size()))));
  return distances.empty() ? 0 : std::reduce(distances.begin(), distances.end()) / real(distances.size()) / kTheirMean;
}

Course find_course(const Values& values, double alpha, double least_noise) {
  return Fitter(values, alpha, least_noise).run();
}

}  // namespace wisdom::stats
