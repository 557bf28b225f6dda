#include "wisdom/suite/merge.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/suite/case_store.hpp"
#include "wisdom/suite/selection.hpp"

namespace wisdom::suite {
namespace {

using record::Case;

constexpr std::size_t kMostNamed = 20;

template <class T>
std::string some_of(const std::vector<T>& all, std::string_view separator) {
  const auto shown = fmt::format("{}", fmt::join(std::span(all).first(std::min(all.size(), kMostNamed)), separator));
  return all.size() > kMostNamed ? fmt::format("{}{}and {} more", shown, separator, all.size() - kMostNamed) : shown;
}

std::optional<record::Shard> join_shards(const std::vector<NamedRun>& runs) {
  const auto first = std::ranges::find_if(runs, [](const NamedRun& one) { return one.run.origin.shard.has_value(); });
  if (first == runs.end()) return std::nullopt;
  auto joined = *first->run.origin.shard;
  for (const auto& [name, run] : runs) {
    const auto& shard = run.origin.shard;
    if (shard && (shard->suite != joined.suite || shard->count != joined.count)) {
      throw Error(Fault::input, fmt::format("cannot merge {} and {}", first->name, name),
                  "they are shards of different suites, or of different numbers of shards",
                  "Merge each suite by itself.");
    }
    if (shard) joined.indices.insert(shard->indices.begin(), shard->indices.end());
  }
  return joined;
}

std::optional<std::string> name_missing(const record::Shard& present) {
  std::vector<int> missing;
  for (int index = 1; index <= std::min(present.count, kMostShards); ++index) {
    if (!present.indices.contains(index)) missing.push_back(index);
  }
  if (missing.empty()) return std::nullopt;
  return fmt::format("Of {} shards, these are missing or never ended: {}.", present.count, some_of(missing, ", "));
}

/// Leaves the one that stands in `kept`, or returns false if they conflict.
bool settle(Case& kept, Case other) {
  if (kept.started == other.started && kept.elapsed == other.elapsed) return true;
  const auto age = [](const Case& result) { return std::tuple(!never_ended(result), result.started, !result.failure); };
  if (age(kept) < age(other)) std::swap(kept, other);
  inherit_attempts(kept, other);
  return other.failure.has_value();
}

}  // namespace

Merged merge(std::vector<NamedRun> runs) {
  Merged merged{.shard = join_shards(runs), .commit = runs.front().run.origin.commit};
  if (merged.shard) merged.missing_shards = name_missing(*merged.shard);
  if (!merged.missing_shards) merged.shard.reset();
  std::map<std::string, std::pair<std::size_t, std::string_view>> known;  // By id: its place, and where it came from.
  std::vector<std::string> conflicts;
  for (auto& [name, run] : runs) {
    if (run.origin.commit != merged.commit) merged.commit.reset();
    for (auto& result : run.cases) {
      result.log_file.reset();
      if (result.profile) result.profile->trace_file.reset();
      const auto [entry, is_new] = known.try_emplace(result.id, merged.cases.size(), name);
      if (is_new) {
        merged.cases.push_back(std::move(result));
      } else if (!settle(merged.cases[entry->second.first], std::move(result))) {
        conflicts.push_back(fmt::format("\"{}\" is in {} and in {}", entry->first, entry->second.second, name));
      }
    }
  }
  if (!conflicts.empty()) {
    throw Error(Fault::input,
                fmt::format("cannot merge: {} measured more than once", counted(conflicts.size(), "case")),
                some_of(conflicts, "\n  "), "Leave out one of the runs. To set two runs side by side, use compare.");
  }
  if (merged.cases.empty())
    throw Error(Fault::input, "cannot merge: these shards hold no case", merged.missing_shards.value_or(""));
  return merged;
}

}  // namespace wisdom::suite
