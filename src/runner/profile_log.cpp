#include "profile_log.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"

namespace wisdom::runner {
namespace {

using protocol::Span;
using protocol::Stage;
using record::kMostFunctions;
using record::kMostLayers;
using record::kMostOperators;

constexpr auto kKinds = std::to_array<std::string_view>({"stage", "part", "layer", "operator", "function"});

/// A worker runs on while its message is on the way, so the counters of a shorter stage would be its neighbour's.
constexpr Duration kShortestSeenStage = std::chrono::milliseconds(20);
constexpr std::size_t kMostEntries = 4'000'000;
constexpr std::size_t kLongestName = 200;
constexpr std::size_t kMostTracedSpans = 100'000;

/// Credentials are hidden first, since a part of one could not be recognised.
std::string short_name(const std::string& name) {
  return name.size() > kLongestName ? clip(record::without_credentials(name), kLongestName) : name;
}

Span ending_now(std::string_view name, Duration time) {
  const auto now = Clock::now();
  return Span::between(std::string(name), now - time, now);
}

}  // namespace

void ProfileLog::hear(const std::string& type, const Json& message, int pid) {
  if (type == "hello") {
    for (const auto& capability : message.value("capabilities", Json())) worker_profiles_ |= capability == "profile";
    costs_["startup"].seen = protocol::read_usage(pid);
  }
  if (type == "stage") begin(pid);
  if (type == "stage_done") {
    const auto time = message.at("ns").get<Duration>();
    auto& span = seen_stages_.emplace_back(ending_now(message.at("stage").get<std::string>(), time));
    auto& costs = costs_[span.name];
    costs.too_short_to_see |= time < kShortestSeenStage;
    if (!costs.seen) costs.seen.emplace();
    costs.seen->add(before_, protocol::read_usage(pid));
    if (seen_stages_.size() > 1) {
      const auto& last = seen_stages_[seen_stages_.size() - 2];
      span.start = std::max(*span.start, *last.start + last.time);
    }
  }
  if (type == "spans") take_spans(message);
  if (type == "costs") take_costs(message);
  if (type == "done") get_if_present(message, "notes", notes_);
  if (entries_ > kMostEntries) {
    throw WorkerLost(record::Status::failed,
                     fmt::format("its profile has more than {} entries\n  Profile a shorter input.", kMostEntries));
  }
}

void ProfileLog::begin(int pid) { before_ = protocol::read_usage(pid); }

void ProfileLog::end(Stage stage, Duration time, int pid) {
  const auto& span = outer_stages_.emplace_back(ending_now(name_of(stage), time));
  if (stage != Stage::startup) costs_[span.name].seen.emplace().add(before_, protocol::read_usage(pid));
}

void ProfileLog::take_spans(const Json& message) {
  const auto kind = message.at("kind").get<std::string>();
  if (std::ranges::count(kKinds, kind) == 0) return;
  for (const auto& entry : message.at("spans")) {
    auto& span = spans_[kind].emplace_back(entry.get<Span>());
    span.name = short_name(span.name);
    ++entries_;
  }
}

void ProfileLog::take_costs(const Json& message) {
  const auto name = message.at("stage").get<std::string>();
  if (name != "inference") std::ignore = protocol::stage_named(name);
  auto& costs = costs_[name];
  get_if_present(message, "usage", costs.told);
  for (const auto& function : message.value("functions", Json::array())) {
    const auto time = function.at("ns").get<Duration>();
    costs.functions.add(short_name(function.at("name").get<std::string>()), time);
    if (function.contains("package")) costs.packages.add(short_name(function.at("package").get<std::string>()), time);
    if (function.contains("activity"))
      costs.activities.add(short_name(function.at("activity").get<std::string>()), time);
    ++entries_;
  }
}

record::Phase ProfileLog::phase(const std::string& name, Duration time) const {
  const auto found = costs_.find(name);
  if (found == costs_.end()) return {time};
  const auto& costs = found->second;
  const auto seen = costs.too_short_to_see ? std::nullopt : costs.seen;
  return {time, costs.told ? costs.told : seen, costs.activities.heaviest(kMostFunctions),
          costs.packages.heaviest(kMostFunctions), costs.functions.heaviest(kMostFunctions)};
}

record::Inference ProfileLog::inference(const protocol::Samples& samples) {
  return {.phase = phase("inference", std::reduce(samples.whole.begin(), samples.whole.end())),
          .calls = samples.whole.size(),
          .layers = layer_times(spans_["layer"], spans_["part"]).heaviest(kMostLayers),
          .operators = operator_times(spans_["operator"]).heaviest(kMostOperators)};
}

std::string ProfileLog::take_trace(const std::string& title, Clock::time_point spawned) {
  auto stages = spans_["stage"].empty() ? seen_stages_ : spans_["stage"];
  for (auto& span : outer_stages_) {
    if (span.name == name_of(Stage::startup)) span.start = spawned.time_since_epoch();
    const auto told = [&](const Span& other) { return other.name == span.name; };
    if (std::ranges::none_of(stages, told)) stages.push_back(span);
  }
  auto layers = std::move(spans_["part"]);
  layers.insert(layers.end(), spans_["layer"].begin(), spans_["layer"].end());
  std::vector<Track> tracks;
  tracks.push_back({"stages", std::move(stages)});
  tracks.push_back({"calls and layers", std::move(layers)});
  tracks.push_back({"operators", std::move(spans_["operator"])});
  tracks.push_back({"Python, sampled", std::move(spans_["function"])});
  return to_trace(title, std::move(tracks), spawned, kMostTracedSpans);
}

}  // namespace wisdom::runner
