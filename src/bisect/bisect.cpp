#include "wisdom/bisect/bisect.hpp"

#include <algorithm>
#include <bit>
#include <list>

#include <fmt/format.h>

#include "journal.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/pairs.hpp"
#include "wisdom/paired/checkout.hpp"
#include "wisdom/record/file.hpp"

namespace wisdom::bisect {
namespace {

using Sides = std::array<record::Case, 2>;

/// Enough for a stretch's first commit and the last three that were tried, so that few are set up twice.
constexpr std::size_t kMostCheckouts = 4;

std::vector<std::string> identity_of(const Plan& plan, const std::vector<system::Commit>& commits) {
  const auto& job = plan.pairs.jobs[0];
  const auto& machine = system::this_machine();
  std::vector<std::string> identity{
      fs::current_path(),
      commits.front().hash,
      commits.back().hash,
      machine.cpu,
      std::to_string(machine.cores),
      dump_json(job.settings),
      plan.setup.value_or(""),
      job.settings.script ? read_file(*job.settings.script, Fault::input) : backends::identify_worker(job.settings)};
  identity.insert(identity.end(), plan.pairs.rules.thresholds.begin(), plan.pairs.rules.thresholds.end());
  for (const auto& input : job.workload->inputs)
    identity.insert(identity.end(), {input.text, input.pair.value_or(""), input.digest.value_or("")});
  return identity;
}

/// The regression that is furthest past its threshold. Null if there is none.
const metrics::Metric* worst_figure(const compare::CaseComparison& comparison) {
  const metrics::Metric* worst = nullptr;
  for (double furthest = 0; const auto& change : comparison.changes) {
    const auto* metric = metrics::find_metric(change.medians.name);
    if (change.verdict != compare::Verdict::regression || metric == nullptr) continue;
    if (change.estimate / change.threshold <= furthest) continue;
    furthest = change.estimate / change.threshold;
    worst = metric;
  }
  return worst;
}

/// An error's first two lines, as one.
std::string in_brief(std::string_view message) {
  const auto first = message.substr(0, message.find('\n'));
  return first == cause_of(message) ? std::string(first) : fmt::format("{}: {}", first, cause_of(message));
}

class Bisector {
 public:
  Bisector(const Plan& plan, const record::Origin& origin, const runner::Observer& observer)
      : plan_(plan),
        origin_(origin),
        observer_(observer),
        bisection_{.commits = repository_.first_parents(plan.good, plan.bad)},
        journal_(identity_of(plan, bisection_.commits)) {}

  Found run() && {
    const Trial ends{.to = bisection_.commits.size() - 1};
    if (journal_.size() > 0) {
      observer_.advice(fmt::format("Going on from {} of an earlier try.", counted(journal_.size(), "comparison")));
      bisection_.metric = metrics::find_metric(journal_.figure());
    } else {
      measure_ends(ends);
    }
    if (bisection_.metric != nullptr) {
      search(bisection_, stats::Values(*journal_.find(ends)),
             [this](const Trial& trial, const IsEnough& is_enough) { return measure(trial, is_enough); });
      sides_.clear();
      bisection_.comparison.reset();
      if (bisection_.culprit() != nullptr) {
        const auto& step = bisection_.steps.front();
        if (const auto kept = confirmed_.find({Trial::Kind::confirmation, step.from, step.to});
            kept != confirmed_.end())
          compare_sides(kept->first, kept->second);
      }
    }
    journal_.remove();
    return {std::move(bisection_), std::move(sides_)};
  }

 private:
  void measure_ends(const Trial& ends) {
    const auto sides = run_trial(ends, std::nullopt);
    compare_sides(ends, sides);
    const auto& comparison = bisection_.comparison->cases.front();
    bisection_.metric = worst_figure(comparison);
    if (bisection_.metric == nullptr) {
      if (checkout(ends.from).ran_nothing_of_its_own()) bisection_.warnings.emplace_back(paired::kSameFiles);
      return;
    }
    const auto* metric = bisection_.metric;
    observer_.advice(fmt::format("The ends differ in {}. About {} will find where.", metric->key,
                                 counted(std::bit_width(ends.to - 1) + 1, "more comparison")));
    for (const auto& change : comparison.changes) {
      if (change.verdict != compare::Verdict::regression || change.medians.name == metric->key) continue;
      bisection_.notes.push_back(fmt::format("The ends also differ in {} ({}); --threshold {}=1000% would follow that.",
                                             change.medians.name, compare::format_change(change.estimate),
                                             metric->key));
    }
    journal_.keep(ends, metric->key, log_ratios(sides[0], sides[1]));
  }

  std::variant<stats::Values, std::string> measure(const Trial& trial, const IsEnough& is_enough) {
    if (const auto* kept = journal_.find(trial)) return *kept;
    const auto is_answered = [&](const record::Case& a, const record::Case& b) {
      const auto ratios = log_ratios(a, b);
      return ratios.empty() || is_enough(ratios);
    };
    try {
      auto sides = run_trial(trial, paired::Question{kFirstLook, kLastLook, is_answered});
      auto ratios = log_ratios(sides[0], sides[1]);
      if (ratios.empty()) return fmt::format("it gave no {}", bisection_.metric->key);
      journal_.keep(trial, bisection_.metric->key, ratios);
      if (trial.kind == Trial::Kind::confirmation) confirmed_.emplace(trial, std::move(sides));
      return ratios;
    } catch (const paired::UnfitCommit& unfit) {
      // Every later step would fail with it.
      if (unfit_ == trial.from) throw;
      observer_.advice(fmt::format("Skipping a commit: {}", in_brief(unfit.what())));
      return std::string(cause_of(unfit.what()));
    }
  }

  /// Throws `UnfitCommit`.
  Sides run_trial(const Trial& trial, std::optional<paired::Question> question) {
    const std::array places{trial.from, trial.to};
    auto plan = plan_.pairs;
    plan.question = std::move(question);
    for (std::size_t side = 0; side < 2; ++side) {
      plan.jobs.at(side) = checkout(unfit_ = places.at(side)).job();
      plan.jobs.at(side).settings.profile &= trial.kind == Trial::Kind::confirmation && trial.from + 1 == trial.to;
    }
    auto observer = observer_;
    observer.activity = [&](const std::string& activity) {
      observer_.activity(fmt::format("{:.7} against {:.7}: {}", hash(trial.to), hash(trial.from), activity));
    };
    auto sides = run_pairs(plan, observer);
    throw_if_interrupted();
    for (std::size_t side = 0; side < 2; ++side) {
      auto& result = sides.at(side);
      checkout(unfit_ = places.at(side)).review(result);
      if (!result.failure) continue;
      throw paired::UnfitCommit(fmt::format("cannot measure {:.12}", hash(unfit_)), in_brief(result.failure->message),
                                fmt::format("Both ends must run. Name another, or let --setup build what it needs.\n{}",
                                            trim(result.failure->log.value_or(""))));
    }
    return sides;
  }

  const paired::Checkout& checkout(std::size_t place) {
    const auto found = std::ranges::find(checkouts_, place, &decltype(checkouts_)::value_type::first);
    if (found != checkouts_.end()) {
      checkouts_.splice(checkouts_.begin(), checkouts_, found);
      return *found->second;
    }
    if (checkouts_.size() == kMostCheckouts) checkouts_.pop_back();
    observer_.activity(fmt::format("setting up {:.7}", hash(place)));
    auto made = std::make_unique<paired::Checkout>(repository_, bisection_.commits[place], plan_.pairs.jobs[0],
                                                   plan_.setup, bisection_.commits.back().hash);
    return *checkouts_.emplace_front(place, std::move(made)).second;
  }

  void compare_sides(const Trial& trial, const Sides& sides) {
    sides_ = {{origin_, {as_stored(sides[0])}}, {origin_, {as_stored(sides[1])}}};
    sides_[0].origin.commit = hash(trial.from);
    sides_[1].origin.commit = hash(trial.to);
    bisection_.comparison = compare_runs(std::span(sides_).first(1), sides_[1], plan_.pairs.rules);
  }

  [[nodiscard]] stats::Values log_ratios(const record::Case& a, const record::Case& b) const {
    return metrics::closest_log_ratios(*bisection_.metric, a, b);
  }
  [[nodiscard]] const std::string& hash(std::size_t place) const { return bisection_.commits[place].hash; }

  const Plan& plan_;
  const record::Origin& origin_;
  const runner::Observer& observer_;
  system::Repository repository_{"."};
  compare::Bisection bisection_;
  Journal journal_;
  std::list<std::pair<std::size_t, std::unique_ptr<paired::Checkout>>> checkouts_;  ///< The latest first.
  std::size_t unfit_ = 0;  ///< The commit that an `UnfitCommit` is about.
  std::map<Trial, Sides> confirmed_;
  std::vector<record::Run> sides_;
};

}  // namespace

Found find_commit(const Plan& plan, const record::Origin& origin, const runner::Observer& observer) {
  return Bisector(plan, origin, observer).run();
}

}  // namespace wisdom::bisect
