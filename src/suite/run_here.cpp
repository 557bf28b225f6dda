#include <algorithm>
#include <deque>
#include <random>
#include <utility>

#include "attempt.hpp"

namespace wisdom::suite {
namespace {

bool worth_retrying(const record::Case& result) {
  return failed_unexpectedly(result) && !never_ended(result) && result.status != record::Status::unsupported;
}

/// A case that runs a process whenever its turn comes.
class Contender {
 public:
  Contender(const Planned& planned, Execution& execution)
      : planned_(planned), execution_(execution), retries_(planned.job.settings.retries.value_or(0)) {}

  /// Returns whether it wants another turn. After an interrupt, it saves what it has, and begins nothing.
  bool take_turn() {
    if (!run_ && interrupted()) return false;
    const InDirectory inside(planned_.source.directory);
    if (!run_) run_.emplace(planned_.job, attempt_.emplace(planned_, execution_).observer());
    if (run_->run_process()) {
      execution_.count_process(planned_.job.id, planned_.job.settings.processes);
      return true;
    }
    const auto result = attempt_->completed(run_->finish());
    run_.reset();
    const bool again = retries_-- > 0 && worth_retrying(result);
    execution_.keep(result, !again);
    return again;
  }

 private:
  const Planned& planned_;
  Execution& execution_;
  int retries_;
  std::optional<Attempt> attempt_;
  std::optional<runner::CaseRun> run_;
};

/// In the order of their first cases.
std::vector<std::vector<const Planned*>> groups_of(std::span<const Planned> cases, Rivals rivals) {
  std::vector<std::vector<const Planned*>> groups;
  std::map<std::pair<std::string, bool>, std::size_t> places;
  for (const auto& planned : cases) {
    const auto& settings = planned.job.settings;
    // It would leave each of the others' processes to start with cold libraries.
    const bool evicts_libraries = settings.cache == "all-cold";
    const auto [place, is_new] =
        places.try_emplace({rivals == Rivals::all ? "" : subject(settings), evicts_libraries}, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&planned);
  }
  return groups;
}

}  // namespace

void run_here(std::span<const Planned> cases, CaseStore& store, const Watcher& watcher, Rivals rivals) {
  Execution execution(cases, store, watcher);
  for (const auto& group : groups_of(cases, rivals)) {
    std::deque<Contender> contenders;
    std::vector<Contender*> open;
    open.reserve(group.size());
    for (const auto* planned : group) open.push_back(&contenders.emplace_back(*planned, execution));
    while (!open.empty()) {
      for (auto* contender : std::exchange(open, {})) {
        if (contender->take_turn()) open.push_back(contender);
      }
      // In a fixed order, what the machine does every few seconds, or what one case leaves behind, would hit the same
      // case in every round.
      std::ranges::shuffle(open, std::random_device());
    }
  }
}

}  // namespace wisdom::suite
