#include "wisdom/suite/case_store.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace wisdom::suite {
namespace {

using record::Case;

/// Without the network: a model that isn't on this machine cannot be seen to change.
bool model_changed(const Planned& planned, const Case& saved) {
  try {
    const InDirectory inside(planned.source.directory);
    return identify(backends::resolve(saved.settings, hub::Network::none)).files != saved.model.files;
  } catch (const Error& error) {
    return error.fault() == Fault::model_files && !saved.model.files.empty();
  }
}

std::optional<std::string_view> what_changed(const Planned& planned, const Case& saved) {
  if (!saved.source || saved.source->fingerprint != planned.source.fingerprint) return "code, settings or inputs";
  const bool profiled = saved.profile && !saved.profile->failure;
  if (planned.job.settings.profile && !saved.failure && !profiled) return "profiling settings";
  return model_changed(planned, saved) ? std::optional("model files") : std::nullopt;
}

}  // namespace

CaseStore::CaseStore(ResultsFolder& folder, std::span<const Planned> plan) : folder_(folder) {
  std::map<std::string_view, const Planned*> by_id;
  for (const auto& planned : plan) {
    order_.push_back(planned.job.id);
    planned_.insert(planned.job.id);
    by_id[planned.job.id] = &planned;
  }
  auto earlier = folder.earlier();
  std::vector<std::string> saved_order;
  for (auto& saved : earlier.cases) {
    saved_order.push_back(saved.id);
    if (const auto found = by_id.extract(saved.id)) {
      // All but the source, which says how it was measured.
      auto source = std::move(saved.source);
      found.mapped()->mark(saved);
      saved.source = std::move(source);
    } else {
      order_.push_back(saved.id);
    }
    auto& place = cases_[saved.id];
    place = std::move(saved);
  }
  if (!by_id.empty()) return;
  shard_ = earlier.origin.shard;
  // The plan is a part of the earlier run, as `failed.json` is.
  if (order_.size() > plan.size()) order_ = std::move(saved_order);
}

std::vector<Planned> CaseStore::pending(std::span<const Planned> chosen, const Again& again,
                                        std::vector<std::string>& remarks) {
  std::vector<Planned> cases;
  std::map<std::string_view, std::vector<std::string_view>> changed;
  for (const auto& planned : chosen) {
    auto& saved = cases_.try_emplace(planned.job.id, not_run(planned, "the run ended before its turn")).first->second;
    bool due = never_ended(saved) || std::ranges::count(again.statuses, saved.status) > 0;
    if (const auto change = due ? std::nullopt : what_changed(planned, saved)) {
      changed[*change].push_back(planned.job.id);
      due = again.changed;
      // Should this run be cut short too, the old figures must not stand for the new model.
      if (due && !saved.failure) {
        saved = not_run(planned, "it changed, and the run ended before its turn");
        folder_.protect_earlier();
      }
    }
    if (due) cases.push_back(planned);
  }
  for (const auto& [what, ids] : changed) {
    remarks.push_back(fmt::format("The {} of {} changed since they ran (the first is {}). {}", what,
                                  counted(ids.size(), "case"), ids.front(),
                                  again.changed ? "They are measured again." : "--resume would measure them again."));
  }
  return cases;
}

const Case* CaseStore::find(const std::string& id) const {
  const auto found = cases_.find(id);
  return found == cases_.end() ? nullptr : &found->second;
}

const Case& CaseStore::keep(Case result) {
  const auto earlier = cases_.find(result.id);
  if (earlier != cases_.end() && !earlier->second.failure && never_ended(result)) return earlier->second;
  if (earlier != cases_.end()) {
    inherit_attempts(result, earlier->second);
  } else if (std::ranges::count(order_, result.id) == 0) {
    order_.push_back(result.id);
  }
  return cases_[result.id] = folder_.save(result);
}

void CaseStore::excuse(const std::string& id, const std::string& why, std::string_view log) {
  const auto found = cases_.find(id);
  if (found == cases_.end() || found->second.status != record::Status::not_run) return;
  found->second.failure->message = why;
  if (!log.empty()) found->second.failure->log = log;
}

std::vector<Case> CaseStore::take_cases(std::vector<std::string>& remarks) {
  std::vector<Case> cases;
  std::size_t kept = 0;
  std::size_t dropped = 0;
  for (const auto& id : order_) {
    auto found = cases_.extract(id);
    if (!found) continue;
    // A failure that the suite no longer has could never be mended, and would fail it for ever.
    const bool drop = !planned_.contains(id) && failed_unexpectedly(found.mapped());
    if (!planned_.contains(id)) ++(drop ? dropped : kept);
    if (!drop) cases.push_back(std::move(found.mapped()));
  }
  if (kept + dropped > 0) {
    remarks.push_back(
        fmt::format("Of the earlier cases that this suite doesn't have, the record keeps {} and drops {} that failed.",
                    kept, dropped));
  }
  return cases;
}

Case not_run(const Planned& planned, std::string_view why) {
  Case result{
      .id = planned.job.id, .failure = record::Failure{"resolve", std::string(why)}, .settings = planned.job.settings};
  planned.mark(result);
  return result;
}

void inherit_attempts(Case& later, const Case& earlier) {
  if (later.started == earlier.started && later.elapsed == earlier.elapsed) {
    later.attempts = earlier.attempts;
    return;
  }
  auto attempts = earlier.attempts;
  if (earlier.failure && !never_ended(earlier))
    attempts.push_back({earlier.status, *earlier.failure, earlier.started, earlier.elapsed});
  later.attempts.insert(later.attempts.begin(), attempts.begin(), attempts.end());
}

}  // namespace wisdom::suite
