#include "wisdom/compare/history.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "differences.hpp"
#include "series.hpp"
#include "wisdom/stats/change_points.hpp"

namespace wisdom::compare {
namespace {

using metrics::Metric;
using Readings = std::span<const Reading* const>;

/// Many runs tell a load's level better than the two of a comparison do.
constexpr const char* kUsualThreshold = "5%";
/// Memory may be the same to the byte for weeks.
constexpr double kLeastNoise = 0.002;
/// In usual deviations, how far off the latest run must be for a note.
constexpr double kOddLatest = 4;
/// A slower machine costs a model anything from nothing to so many times the share that it costs fixed work.
constexpr double kMostSensitivity = 1.5;

/// One figure of one case, in the runs that can be compared with each other.
struct Series {
  const CaseReadings* whole = nullptr;
  const Metric* metric = nullptr;
  std::vector<const Reading*> readings;
};

/// Empty unless all have it.
stats::Values logs_of(Readings readings, std::optional<double> Reading::* field) {
  stats::Values values;
  for (const auto* reading : readings) {
    const bool same_work =
        field == &Reading::probe || reading->yardstick_version == readings.front()->yardstick_version;
    if (!(reading->*field) || !same_work) return {};
    values.push_back(std::log(std::max(*(reading->*field), 1e-12)));
  }
  return values;
}

bool on_one_host(Readings readings) {
  return std::ranges::all_of(readings, [&](const Reading* one) { return one->host == readings.front()->host; });
}

class Finder {
 public:
  Finder(const Series& series, double threshold, double alpha)
      : series_(series), readings_(series.readings), threshold_(std::log1p(threshold)) {
    for (const auto* reading : readings_) raw_.push_back(std::log(reading->figures.at(series.metric)));
    values_ = raw_;
    if (series.metric == &metrics::kLatency) steady();
    course_ = stats::find_course(values_, alpha, kLeastNoise);
  }

  void add_levels(std::vector<Level>& levels) const {
    for (std::size_t at = 0; at < readings_.size(); ++at)
      levels.push_back(
          {readings_[at]->run, std::exp(course_.fitted[at]), at == 0, std::ranges::count(course_.steps, at) > 0});
  }

  /// The oldest first, and without `stands`.
  [[nodiscard]] std::vector<LastingChange> changes() const {
    const auto& fitted = course_.fitted;
    const auto& steps = course_.steps;
    const auto count = readings_.size();
    std::vector<LastingChange> found;
    std::optional<std::size_t> creep_from = course_.slope_from;
    double crept = creep_from ? fitted.back() - fitted.front() : 0;
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const auto step = steps[at];
      if (matters(fitted[step - 1], fitted[step])) {
        auto& change = found.emplace_back(between(step - 1, step, fitted[step - 1], fitted[step]));
        blame_machine(change, at == 0 ? 0 : steps[at - 1], step, step, at + 1 < steps.size() ? steps[at + 1] : count);
      } else {
        creep_from = creep_from.value_or(step - 1);
        crept += fitted[step] - fitted[step - 1];
      }
    }
    if (!creep_from || !matters(fitted.front(), fitted.front() + crept)) return found;
    auto& creep = found.emplace_back(between(*creep_from, count - 1, fitted.front(), fitted.front() + crept));
    creep.creeps = true;
    blame_machine(creep, 0, std::max(*creep_from + 1, stats::kShortestLevel), count - stats::kShortestLevel, count);
    return found;
  }

  /// For a latest run that lies far above its level.
  [[nodiscard]] std::optional<double> odd_latest() const {
    if (values_.size() <= stats::kShortestLevel) return std::nullopt;
    // The fitted level has a part of this run in it, and of any other odd one.
    const auto first = course_.slope_from      ? values_.size() - 1 - stats::kShortestLevel
                       : course_.steps.empty() ? 0
                                               : course_.steps.back();
    const double level = stats::median({values_.begin() + static_cast<std::ptrdiff_t>(first), values_.end() - 1});
    const bool odd =
        matters(level, values_.back()) && values_.back() - level > kOddLatest * stats::usual_noise(values_);
    return odd ? std::optional(std::expm1(values_.back() - level)) : std::nullopt;
  }

 private:
  /// Takes the latency over the yardstick, at its usual reading, as far as that makes it vary less.
  void steady() {
    const auto steadied = logs_of(readings_, &Reading::steadied);
    if (steadied.empty()) return;
    const double usual = stats::median(logs_of(readings_, &Reading::yardstick));
    for (const double share : {0.25, 0.5, 0.75, 1.0}) {
      auto mixed = raw_;
      for (std::size_t at = 0; at < mixed.size(); ++at) mixed[at] += share * (steadied[at] + usual - raw_[at]);
      if (stats::usual_noise(mixed) < stats::usual_noise(values_)) values_ = std::move(mixed);
    }
  }

  [[nodiscard]] bool matters(double from, double to) const {
    return std::abs(to - from) > threshold_ && std::abs(std::exp(to) - std::exp(from)) > *series_.metric->floor;
  }

  [[nodiscard]] LastingChange between(std::size_t last_before, std::size_t after, double from, double to) const {
    return {.id = series_.whole->id,
            .metric = series_.metric,
            .previous_run = readings_[last_before]->run,
            .run = readings_[last_before + 1]->run,
            .before = std::exp(from),
            .after = std::exp(to),
            .differences = other_differences(*readings_[last_before]->description, *readings_[after]->description)};
  }

  /// The readings from `first` to `end` are before the change, and those from `later` to `later_end` after it.
  void blame_machine(LastingChange& change, std::size_t first, std::size_t end, std::size_t later,
                     std::size_t later_end) const {
    const auto before = readings_.subspan(first, end - first);
    const auto after = readings_.subspan(later, later_end - later);
    const auto blame = [&](std::string cause) {
      change.of_machine = true;
      change.differences.insert(change.differences.begin(), std::move(cause));
    };
    // A change may be placed one run off.
    const auto old_hosts = before.first(before.size() - 1);
    const auto new_hosts = after.subspan(1);
    if (on_one_host(old_hosts) && on_one_host(new_hosts) && before.front()->host != after.back()->host)
      return blame(fmt::format("host: {} → {}", before.front()->host, after.back()->host));
    if (!series_.metric->is_time()) return;
    const auto level = [&](std::size_t from, std::size_t to) {
      const auto values = std::span(raw_).subspan(from, to - from);
      return stats::median({values.begin(), values.end()});
    };
    for (const auto field : {&Reading::yardstick, &Reading::probe}) {
      const auto all = logs_of(readings_.subspan(first, later_end - first), field);
      if (all.empty()) continue;
      const double drift = stats::median(logs_of(after, field)) - stats::median(logs_of(before, field));
      const double error = stats::usual_noise(all) * std::sqrt(1.0 / static_cast<double>(before.size()) +
                                                               1.0 / static_cast<double>(after.size()));
      const double rise = std::log(change.after / change.before);
      const double sign = rise > 0 ? 1 : -1;
      const double as_timed = sign * (change.creeps ? rise : level(later, later_end) - level(first, end));
      const double left = as_timed - std::max(sign * drift * kMostSensitivity, 0.0);
      if (std::abs(drift) > 2 * error && left <= std::min(threshold_, std::abs(rise) / 2))
        blame(fmt::format("the machine's time for fixed work moved by {}", format_change(std::expm1(drift))));
      return;
    }
  }

  const Series& series_;
  Readings readings_;
  double threshold_;
  stats::Values raw_, values_;  ///< Logarithms: as they were timed, and as they are searched.
  stats::Course course_;
};

/// In the order of their first runs.
std::vector<Series> series_of(const CaseReadings& whole, const Metric* metric) {
  std::vector<Series> all;
  std::map<std::pair<std::string_view, bool>, std::size_t> places;
  for (const auto& reading : whole.readings) {
    if (!reading.figures.contains(metric)) continue;
    const auto place =
        places.try_emplace({reading.conditions, metric == &metrics::kMemory && reading.counts_descendants}, all.size());
    if (place.second) all.push_back({&whole, metric});
    all[place.first->second].readings.push_back(&reading);
  }
  return all;
}

/// Of one figure of one case. What a later machine's runs show counts for the changes of an earlier one's.
void add_changes(const std::vector<Series>& all, double threshold, double alpha, History& history) {
  std::vector<std::vector<LastingChange>> found;
  for (const auto& series : all) {
    const Finder finder(series, threshold, alpha);
    finder.add_levels(history.levels[{series.whole->id, series.metric}]);
    found.push_back(finder.changes());
    if (const auto odd = finder.odd_latest(); odd && series.readings.back() == &series.whole->readings.back()) {
      history.notes.push_back(
          fmt::format("{}: the latest {} is {}, which would be a change once it has lasted {} runs.", series.whole->id,
                      series.metric->key, format_change(*odd), stats::kShortestLevel));
    }
  }
  for (std::size_t own = 0; own < all.size(); ++own) {
    for (auto change : found[own]) {
      double left = std::log(change.after / change.before);
      const double sign = left > 0 ? 1 : -1;
      change.stands = true;
      for (auto other = own; other < all.size(); ++other) {
        if (other != own && all[other].readings.front()->run < all[own].readings.back()->run) continue;
        for (const auto& later : found[other]) {
          if (later.run > change.run && !later.of_machine) left += std::log(later.after / later.before);
          change.stands = change.stands && left * sign > std::log1p(threshold);
        }
      }
      history.changes.push_back(std::move(change));
    }
  }
}

void add_remarks(const CaseReadings& whole, History& history) {
  if (whole.fails) history.notes.push_back(whole.id + ": its latest run did not end ok.");
  std::map<std::string_view, std::size_t> counts;
  for (const auto& reading : whole.readings) ++counts[reading.conditions];
  if (counts.size() > 1) {
    history.notes.push_back(
        fmt::format("{}: its runs fall into {} groups by hardware, inputs, threads or the like, and no change is "
                    "sought between those.",
                    whole.id, counts.size()));
  }
  const auto latest = whole.readings.empty() ? 0 : counts[whole.readings.back().conditions];
  if (latest >= 2 * stats::kShortestLevel) return;
  history.notes.push_back(
      fmt::format("{}: a lasting change takes {} comparable runs to show, and it has {}. `compare` judges two.",
                  whole.id, 2 * stats::kShortestLevel, latest));
}

}  // namespace

History find_history(std::span<const std::string> names, const RunSource& source,
                     std::span<const std::string> thresholds) {
  std::vector<std::string> texts{kUsualThreshold};
  texts.insert(texts.end(), thresholds.begin(), thresholds.end());
  const auto limits = parse_thresholds(texts);
  if (limits.contains(kEachSentence))
    throw bad_value("--threshold", kEachSentence, "A history is of whole cases: name a figure such as latency or p95.");
  metrics::Metrics figures;
  std::ranges::copy_if(metrics::gated_metrics(), std::back_inserter(figures),
                       [&](const Metric* metric) { return limits.contains(metric->key); });

  History history;
  const auto cases = read_series(names, source, figures, history);
  history.cases = cases.size();
  std::vector<std::vector<Series>> all;
  std::size_t tests = 0;
  for (const auto& whole : cases) {
    add_remarks(whole, history);
    for (const auto* metric : figures) tests += all.emplace_back(series_of(whole, metric)).size();
  }
  for (const auto& series : all) {
    if (!series.empty())
      add_changes(series, limits.find(series.front().metric->key)->second, kAlpha / static_cast<double>(tests),
                  history);
  }
  std::ranges::stable_sort(history.changes, std::greater(), [](const LastingChange& change) {
    return std::tuple(change.is_standing_slowdown(), !change.of_machine, change.stands, std::abs(change.share()));
  });
  return history;
}

}  // namespace wisdom::compare
