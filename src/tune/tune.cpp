#include "wisdom/tune/tune.hpp"

#include <cmath>
#include <deque>

#include <fmt/format.h>

#include "converter.hpp"
#include "race.hpp"
#include "screen.hpp"
#include "ways.hpp"
#include "weights.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/conversion.hpp"
#include "wisdom/compare/comparison.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/metrics/pairs.hpp"
#include "wisdom/paired/ab.hpp"
#include "wisdom/stats/shift.hpp"

namespace wisdom::tune {
namespace {

using record::Fate;

/// Fewer give no interval.
constexpr int kFewestPairs = 6, kMostPairs = 10;
/// A smaller gain is not worth a change, and two copies of one model may differ by a part of it.
constexpr double kLeastGain = 1.05;
/// So many of the best are also tried on fewer threads.
constexpr std::size_t kThreadTrials = 2;

std::string baseline_name(const Settings& settings) {
  const auto own = settings.script ? fs::path(*settings.script).filename().string()
                                   : std::string(backends::backend_of(settings).name);
  return fmt::format("yours ({})", backends::is_open(settings) ? "as it is" : own);
}

Fate fate_of(const Entrant* entrant) { return entrant->contender.fate; }

void remove_files(const Entrant& entrant) {
  std::error_code ignored;
  if (entrant.way.folder) fs::remove_all(*entrant.way.folder, ignored);
}

class Search {
 public:
  Search(Plan plan, const runner::Observer& observer)
      : plan_(std::move(plan)), observer_(observer), screen_(plan_, observer) {
    found_.tuning = {.goal = std::string(plan_.goal->key),
                     .min_agreement = plan_.min_agreement.value_or(kUsualAgreement)};
    enter({baseline_name(plan_.baseline.settings)}, Fate::baseline);
  }

  Found run() && {
    try {
      screen_.look_at_baseline(baseline());
      if (baseline().result && !baseline().result->failure) search();
    } catch (const Interrupted&) {
      found_.tuning.interrupted = true;
    }
    return conclude();
  }

 private:
  Entrant& baseline() { return entrants_.front(); }

  /// Of the search. It leaves time to confirm, once the user's own contenders have had theirs and any is fit.
  [[nodiscard]] Clock::time_point deadline() const {
    return std::ranges::any_of(entrants_, &Entrant::is_fit) ? end_ - to_confirm_ : end_;
  }

  /// A folder is ready to deploy, so where one gives the right answers, the same change is not also tried as a flag.
  [[nodiscard]] bool has_fit_folder() const {
    return std::ranges::any_of(entrants_, [](const Entrant& one) { return one.way.folder && one.is_fit(); });
  }

  Entrant& enter(Way way, Fate fate) {
    auto job = plan_.baseline;
    job.id = way.name;
    record::Contender contender{way.name, fate};
    return entrants_.emplace_back(Entrant{std::move(way), std::move(contender), std::move(job)});
  }

  void search() {
    const auto first = *baseline().result;
    if (!baseline().figure(*plan_.goal))
      throw Error(Fault::input, fmt::format("the baseline has no {}", plan_.goal->name), "Choose --goal latency.");
    found_.tuning.read_rate = read_rate(first);
    for (const auto& way : plan_.tries) look_at(fitted_to(plan_.baseline.settings, way));
    found_.warnings = doubts_on(plan_.tries);
    to_confirm_ = std::min<Duration>(plan_.time_limit / 2, 2 * kFewestPairs * baseline().process_time);
    const auto why = backends::why_not_converted(first);
    if (!why || backends::is_savable_generator(first)) convert(first);
    if (why) {
      found_.tuning.notes.push_back(
          fmt::format("Only what needs no conversion was tried, since {}. --try adds more.", *why));
    }
    if (why && !has_fit_folder()) {
      for (const auto& way : ways_without_conversion(first)) look_at(way);
    }
    try_fewer_threads();
    if (const auto native = native_way(first)) look_at_reference(*native);
    auto runners = field();
    if (const auto broken = baseline().contender.reason) {
      found_.warnings.push_back(fmt::format("Yours is out of the race: {}.", *broken));
      std::erase(runners, &baseline());
    }
    if (auto* leader = runners.empty() ? nullptr : race(runners, *plan_.goal, deadline(), observer_)) confirm(*leader);
  }

  void look_at(const Way& way) {
    look_at(way.name, [&] { return way; });
  }

  /// Whatever goes wrong costs this entrant alone.
  void look_at(const std::string& name, const std::function<Way()>& make, const Entrant* same_files = nullptr) {
    if (std::ranges::any_of(entrants_, [&](const Entrant& other) { return other.way.name == name; })) return;
    auto& entrant = enter({name}, Fate::untried);
    if (awake_now() >= deadline()) return entrant.drop(Fate::untried, "the time was up; --time-limit allows more");
    try {
      entrant.way = make();
      auto& settings = entrant.job.settings = settings_of(entrant.way, plan_.baseline.settings);
      backends::check_settings(settings);
      entrant.contender.fate = backends::backend_of(settings).is_native() ? Fate::reference : Fate::unconfirmed;
      screen_.look_at(entrant, same_files);
    } catch (const Error& error) {
      entrant.drop(awake_now() < deadline() ? Fate::failed : Fate::untried, in_one_line(error.what()));
    } catch (const std::system_error& error) {
      entrant.drop(Fate::failed, error.what());
    }
    entrant.contender.disk_bytes = disk_bytes(entrant);
    if (!entrant.is_fit()) remove_files(entrant);
  }

  /// Its own refusal would give advice on flags that the user never gave.
  void look_at_reference(const Way& way) {
    look_at(way);
    auto& entrant = entrants_.back();
    if (entrant.contender.fate == Fate::failed &&
        (!entrant.result || entrant.result->status == record::Status::unsupported))
      entrant.contender.reason = "it is only a reference, and does not run this model with these flags";
  }

  void convert(const record::Case& first) {
    Converter converter(first, *baseline().job.workload, plan_.workshop, observer_);
    for (const auto& form : converter.forms())
      look_at(converter.name_of(form), [&] { return converter.make(form, deadline()); });
    if (const auto kept = converter.kept_export())
      found_.tuning.notes.push_back(fmt::format("The fp32 export stays in {}, for another run.", kept->string()));
  }

  /// The baseline, and those that may replace it.
  std::vector<Entrant*> field() {
    std::vector<Entrant*> fit;
    for (auto& entrant : entrants_) {
      if (entrant.is_fit() && !entrant.figure(*plan_.goal))
        entrant.drop(Fate::failed, fmt::format("it has no {}", plan_.goal->name));
      if (entrant.is_fit() || entrant.is_baseline()) fit.push_back(&entrant);
    }
    return fit;
  }

  void try_fewer_threads() {
    auto best = field();
    std::erase_if(best, [&](const Entrant* one) {
      return one->is_baseline() ? has_fit_folder() : one->way.vs.at(0).starts_with("threads=");
    });
    std::ranges::stable_sort(best, {}, [&](const Entrant* one) { return one->figure(*plan_.goal); });
    for (const auto* one : std::span(best).first(std::min(best.size(), kThreadTrials))) {
      for (const int threads : fewer_threads(*one->result)) {
        const auto& way = one->way;
        if (way.folder) {
          look_at(name_with_threads(way, threads), [&] { return with_threads(way, threads); }, one);
        } else {
          auto vs = way.vs;
          vs.push_back(fmt::format("threads={}", threads));
          look_at({one->is_baseline() ? vs.back() : fmt::format("{} {}", way.name, vs.back()), vs});
        }
      }
    }
  }

  void confirm(Entrant& leader) {
    const auto fitting = (end_ - awake_now()) / (baseline().process_time + leader.process_time);
    const paired::Plan pairs{.jobs = {baseline().job, leader.job},
                             .keys = paired::vary(plan_.baseline.settings, leader.way.vs).keys,
                             .rules = {.budgets = leader.job.settings.budget, .min_agreement = plan_.min_agreement},
                             .pairs = static_cast<int>(std::clamp<Duration::rep>(fitting, kFewestPairs, kMostPairs))};
    auto observer = observer_;
    observer.activity = [&](const std::string& activity) { observer_.activity("confirming: " + activity); };
    const auto [before, after] = run_pairs(pairs, observer);
    throw_if_interrupted();
    found_.pair = {before, after};
    if (before.failure) return leader.drop(Fate::unconfirmed, "yours failed: " + in_one_line(before.failure->message));
    if (!leader.passes(after)) return;
    auto& tuning = found_.tuning;
    tuning.pairs = after.processes.size();
    for (const auto* metric :
         {plan_.goal, &metrics::kFirstAnswer, &metrics::kLoad, &metrics::kLatency, &metrics::kMemory}) {
      const auto ratios = metrics::closest_log_ratios(*metric, after, before);
      const auto shift = ratios.empty() ? stats::Shift() : stats::paired_shift(ratios, compare::kAlpha);
      if (!shift.interval || std::ranges::count(tuning.gains, metric->key, &record::Gain::figure) > 0) continue;
      tuning.gains.push_back({std::string(metric->key), metric->estimate(before)->median,
                              metric->estimate(after)->median, std::exp(shift.estimate), std::exp(shift.interval->low),
                              std::exp(shift.interval->high)});
    }
    const auto gain = std::ranges::find(tuning.gains, tuning.goal, &record::Gain::figure);
    // Where yours breaks a budget, the best that keeps it is the advice, though it may be slower.
    if (gain != tuning.gains.end() &&
        (!baseline().passes(before) ||
         (gain->low > 1 && gain->speedup >= kLeastGain && gain->before - gain->after > *plan_.goal->floor))) {
      leader.contender.fate = Fate::winner;
      found_.winner = leader.way;
      tuning.to_deploy = changes_to_deploy(leader.way, after.settings);
      if (after.settings.script && !leader.way.folder) {
        tuning.notes.push_back(
            fmt::format("best/model.py stands for {}. Any files that it reads or imports stay where they are.",
                        *after.settings.script));
      }
    } else {
      leader.drop(Fate::unconfirmed, "it led the search, but in fresh pairs it was not clearly 5% better than yours");
    }
  }

  Found conclude() {
    auto& tuning = found_.tuning;
    tuning.measure = screen_.measure();
    tuning.inputs = screen_.checked_inputs();
    const auto winner = std::ranges::find(entrants_, Fate::winner, [](const Entrant& one) { return fate_of(&one); });
    screen_.add_remarks(winner == entrants_.end() ? nullptr : &*winner, found_.warnings, tuning.notes);
    baseline().contender.disk_bytes = disk_bytes(baseline());
    std::vector<const Entrant*> ranked;
    for (auto& entrant : entrants_) {
      if (entrant.result) found_.cases.push_back(*entrant.result);
      if (tuning.interrupted && !entrant.result && !entrant.contender.reason)
        entrant.drop(Fate::untried, "interrupted");
      if (entrant.changed_text)
        tuning.notes.push_back(fmt::format("With {}, {}.", entrant.way.name, *entrant.changed_text));
      if (entrant.contender.fate != Fate::winner) remove_files(entrant);
      ranked.push_back(&entrant);
    }
    std::ranges::stable_sort(ranked, {},
                             [&](const Entrant* one) { return one->figure(*plan_.goal).value_or(INFINITY); });
    // One that it beat in the race may still have the lower median, by a tie or from processes that took no turns.
    if (const auto won = std::ranges::find(ranked, Fate::winner, fate_of); won != ranked.end())
      std::stable_partition(ranked.begin(), won + 1, [](const Entrant* one) { return fate_of(one) != Fate::beaten; });
    for (const auto* one : ranked) tuning.ranking.push_back(one->contender);
    if (const auto left = std::ranges::count(tuning.ranking, Fate::untried, &record::Contender::fate);
        left > 0 && !tuning.interrupted) {
      found_.warnings.push_back(fmt::format(
          "The time was up before {} had a turn, since some is kept to confirm a winner. A longer --time-limit "
          "may find a better one.",
          counted(static_cast<std::size_t>(left), "contender")));
    }
    return std::move(found_);
  }

  Plan plan_;
  const runner::Observer& observer_;
  Screen screen_;
  std::deque<Entrant> entrants_;
  Found found_;
  Clock::time_point end_ = awake_now() + plan_.time_limit;
  Duration to_confirm_{};
};

}  // namespace

Found find_best(const Plan& plan, const runner::Observer& observer) { return Search(plan, observer).run(); }

}  // namespace wisdom::tune
