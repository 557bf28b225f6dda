#include "wisdom/runner/memory_watch.hpp"

#include <algorithm>

namespace wisdom::runner {
namespace {

constexpr int kRestsPerCount = 50;

std::set<pid_t> wrappers_of(pid_t pid, std::span<const system::Member> tree) {
  std::set<pid_t> wrappers;
  for (auto member = std::ranges::find(tree, pid, &system::Member::pid); member != tree.end();
       member = std::ranges::find(tree, member->parent, &system::Member::pid)) {
    if (!wrappers.insert(member->parent).second) break;
  }
  return wrappers;
}

}  // namespace

void MemoryWatch::look(const system::Subprocess& process, pid_t worker, Moment moment) {
  // Until it spoke, a wrapper stood for it.
  if (std::exchange(worker_, worker) != worker) {
    counted_.clear();
    peak_bytes_ = counted_bytes_ = largest_resident_ = 0;
  }
  const auto tree = process.tree();
  const auto wrappers = wrappers_of(worker, tree);
  const auto known = std::exchange(seen_, {});
  const auto own = system::resident_memory(worker).value_or(system::Resident());
  whole_bytes_ = own.peak_bytes;
  anonymous_bytes_ = own.anonymous_bytes;
  Others others;
  std::uint64_t resident_bytes = 0;
  for (const auto [pid, parent] : tree) {
    if (left_out_.contains(parent)) left_out_.insert(pid);
    const auto memory = pid == worker || left_out_.contains(pid) ? std::nullopt : system::resident_memory(pid);
    if (!memory) continue;
    seen_.insert(pid);
    if (wrappers.contains(pid)) {
      whole_bytes_ += memory->bytes;
    } else if (known.contains(pid) || moment == Moment::between_timings) {
      // Not at first sight, since between `vfork` and `exec` a child shows its parent's memory.
      others[pid] = *memory;
      resident_bytes += memory->bytes;
      anonymous_bytes_ += memory->anonymous_bytes;
    }
  }
  const bool grown = resident_bytes > largest_resident_ + largest_resident_ / 20;
  if (!others.empty() && (moment == Moment::between_timings || (grown && Clock::now() > next_count_))) {
    count(others, resident_bytes);
  } else if (std::ranges::all_of(counted_, [&](const auto& one) { return others.contains(one.first); })) {
    std::int64_t growth = 0;
    for (const auto& [pid, then] : counted_)
      growth += static_cast<std::int64_t>(others.at(pid).anonymous_bytes - then.anonymous_bytes);
    if (growth > 0) peak_bytes_ = std::max(peak_bytes_, counted_bytes_ + static_cast<std::uint64_t>(growth));
  }
  whole_bytes_ += peak_bytes_;
}

void MemoryWatch::count(const Others& others, std::uint64_t resident_bytes) {
  std::vector<pid_t> pids;
  pids.reserve(others.size());
  for (const auto& other : others) pids.push_back(other.first);
  const auto start = Clock::now();
  const auto bytes = system::bytes_beyond(worker_, pids);
  next_count_ = Clock::now() + kRestsPerCount * (Clock::now() - start);
  if (!bytes) return;
  // Again, or what they gained during the count would be added twice.
  counted_.clear();
  for (const auto& [pid, before] : others) counted_[pid] = system::resident_memory(pid).value_or(before);
  counted_bytes_ = *bytes;
  largest_resident_ = std::max(largest_resident_, resident_bytes);
  peak_bytes_ = std::max(peak_bytes_, *bytes);
}

}  // namespace wisdom::runner
