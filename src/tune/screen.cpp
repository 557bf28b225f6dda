#include "screen.hpp"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/conversion.hpp"
#include "wisdom/compare/answers.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/quality/agreement.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::tune {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kFewestTimed = 4, kMostTimed = 32, kMostChecked = 1000;
/// Fewer equal answers than this cannot show that 99% are equal.
constexpr std::size_t kEnoughToVouch = 100;
/// Of the time limit, at the baseline's speed: a pass over the timed inputs, and one over the checked ones.
constexpr int kTimedPassesInLimit = 600, kChecksInLimit = 40;
/// Likewise, to get enough to vouch.
constexpr int kLongChecksInLimit = 15;
/// A process that is quicker than this is run several times.
constexpr Duration kQuickProcess = 2s;
constexpr int kQuickProcesses = 3;
/// A vector that is so much longer or shorter is another answer, whatever its cosine.
constexpr double kMostStretch = 0.1;

/// So many whole batches, evenly from the shortest to the longest, in their own order.
std::shared_ptr<const inputs::Workload> spread_of(const std::shared_ptr<const inputs::Workload>& all, std::size_t count,
                                                  std::size_t batch) {
  const auto whole = all->inputs.size() / batch;
  if (count * batch >= all->inputs.size()) return all;
  std::vector<std::pair<std::size_t, std::size_t>> by_length(whole);
  for (std::size_t at = 0; at < whole * batch; ++at) {
    const auto& input = all->inputs[at];
    by_length[at / batch] = {by_length[at / batch].first + input.text.size() + input.pair.value_or("").size(),
                             at / batch};
  }
  std::ranges::sort(by_length);
  std::set<std::size_t> chosen;
  for (std::size_t at = 0; at < count; ++at) chosen.insert(by_length[(2 * at + 1) * whole / (2 * count)].second);
  auto some = std::make_shared<inputs::Workload>(*all);
  some->inputs.clear();
  some->references.clear();
  some->open = false;
  for (std::size_t at = 0; at < whole * batch; ++at) {
    if (!chosen.contains(at / batch)) continue;
    some->inputs.push_back(all->inputs[at]);
    if (!all->references.empty()) some->references.push_back(all->references[at]);
  }
  return some;
}

std::size_t batches_in(const inputs::Workload& workload, const Settings& settings) {
  return (workload.inputs.size() - 1) / static_cast<std::size_t>(settings.batch) + 1;
}

bool is_stretched(const record::Case& one, const record::Case& other) {
  for (std::size_t at = 0; at < one.sentences.size(); ++at) {
    const auto* vector = one.sentences[at].answer.output.get<protocol::Vector>();
    const auto ratio = quality::changed_length(one.sentences[at].answer.output, other.sentences[at].answer.output);
    if (ratio && vector->values.size() > 1 && std::abs(*ratio - 1) > kMostStretch) return true;
  }
  return false;
}

}  // namespace

Screen::Answered Screen::answer(const Entrant& entrant, Inputs inputs) const {
  observer_.activity(fmt::format("{}: answering {}", entrant.way.name, counted(inputs->inputs.size(), "input")));
  auto job = entrant.job;
  job.workload = std::move(inputs);
  job.most_vectors = job.workload->inputs.size() + kMostTimed;
  runner::Measurement measurement(job);
  Duration pass{};
  measurement.attempt([&] {
    measurement.get_files(observer_);
    measurement.start_process();
    pass = measurement.warm_up();
    measurement.release_worker();
  });
  throw_if_interrupted();
  return {measurement.finish(), std::make_shared<inputs::Workload>(measurement.workload()), pass};
}

void Screen::look_at_baseline(Entrant& baseline) {
  const auto& settings = baseline.job.settings;
  const auto batch = static_cast<std::size_t>(settings.batch);
  auto all = checked_ = plan_.baseline.workload;
  const auto few = all->open ? all : spread_of(all, kFewestTimed, batch);
  auto answered = answer(baseline, few);
  took_stored_ = !answered.result.failure && backends::overrode_stored_precision(answered.result);
  if (took_stored_) {
    for (auto* job : {&plan_.baseline, &baseline.job}) backends::assign_checked(job->settings, "precision", "stored");
    answered = answer(baseline, few);
  }
  if (!answered.result.failure) {
    if (all->open) all = answered.inputs;
    const auto call = std::max<Duration>(answered.pass / batches_in(*answered.inputs, settings), 1ns);
    const auto fitting = [&](int share, std::size_t most) {
      return std::clamp(static_cast<std::size_t>(plan_.time_limit / share / call), kFewestTimed, most);
    };
    given_ = all->inputs.size();
    const auto usual = fitting(kChecksInLimit, std::max(kMostChecked / batch, kMostTimed));
    const auto vouching = fitting(kLongChecksInLimit, std::max((kEnoughToVouch - 1) / batch + 1, kFewestTimed));
    checked_ = spread_of(all, std::max(usual, vouching), batch);
    timed_ = spread_of(checked_, fitting(kTimedPassesInLimit, kMostTimed), batch);
    if (checked_->inputs.size() != answered.inputs->inputs.size()) answered = answer(baseline, checked_);
  }
  if (answered.result.failure) {
    baseline.result = std::move(answered.result);
    return;
  }
  expected_ = answered.result;
  if (const auto own = quality::agreement(expected_, expected_).least()) measure_ = own->name;
  if (!measure_ && plan_.min_agreement)
    throw Error(Fault::input, "--min-agreement has nothing to go by", "the baseline gives no answers", "Leave it out.");
  if (measure_) baseline.contender.agreement = 1;
  time(baseline, answered);
}

void Screen::look_at(Entrant& entrant, const Entrant* same_files) const {
  auto answered = answer(entrant, same_files != nullptr ? timed_ : checked_);
  if (answered.result.failure) {
    entrant.passes(answered.result);
    return;
  }
  judge(entrant, answered.result);
  if (same_files != nullptr && entrant.is_fit()) {
    entrant.contender.agreement = same_files->contender.agreement;
    entrant.is_exact = same_files->is_exact;
    answered.result.scores = same_files->result->scores;
  }
  time(entrant, answered);
}

void Screen::judge(Entrant& entrant, const record::Case& answers) const {
  if (!measure_) return;
  const auto agreement = quality::agreement(expected_, answers);
  const auto least = agreement.missing > 0 ? std::nullopt : agreement.least();
  if (least) entrant.contender.agreement = least->value;
  entrant.is_exact = agreement.differing == 0;
  if (!entrant.is_fit() || (least && entrant.is_exact)) return;
  if (agreement.first && agreement.first->one.get<protocol::Text>() != nullptr)
    entrant.changed_text = compare::changed_answer(agreement, answers);
  constexpr auto kOther = record::Fate::other_answers;
  if (!least) {
    entrant.drop(kOther, agreement.missing > 0 ? fmt::format("it lacks {}", counted(agreement.missing, "answer"))
                                               : "its answers cannot be held against yours on these inputs");
  } else if (least->value < plan_.min_agreement.value_or(kUsualAgreement)) {
    const double admits = std::floor(1000 * least->value) / 1000;
    entrant.drop(kOther, fmt::format("its {} is {}{}", least->name, std::floor(1e4 * least->value) / 1e4,
                                     admits > 0 ? fmt::format("; --min-agreement {} would admit it", admits) : ""));
  } else if (plan_.min_agreement == 1) {
    entrant.drop(kOther, "its scores differ from yours by more than rounding");
  } else if (agreement.stretched > 0 && is_stretched(expected_, answers)) {
    entrant.drop(kOther, "its vectors point the same way as yours, but have other lengths");
  }
}

void Screen::time(Entrant& entrant, const Answered& answered) const {
  auto& job = entrant.job;
  auto inputs = std::make_shared<inputs::Workload>(*timed_);
  inputs->references.clear();
  job.workload = std::move(inputs);
  for (const char* name : {"references", "reference-column"}) reset(job.settings, name);

  const auto batches = batches_in(*timed_, job.settings);
  const auto call = std::max<Duration>(answered.pass / batches_in(*answered.inputs, job.settings), 1ns);
  const auto pass = call * static_cast<int>(batches);
  const Duration timed = std::clamp<Duration>(plan_.time_limit / 300, 50ms, 400ms);
  const Duration first_answer(std::llround(metrics::kFirstAnswer.of_process(answered.result, 0).value_or(0)));
  auto once = job;
  const int processes = once.settings.processes = first_answer + 2 * pass < kQuickProcess ? kQuickProcesses : 1;
  const auto for_tail = metrics::find_metric("p95")->fewest_calls;
  const auto calls = std::max(metrics::calls_needed(job.settings.budget),
                              call * static_cast<int>(for_tail) < 10 * timed ? for_tail : 0);
  if (!once.settings.repeats) {
    once.settings.repeats = std::max(runner::choose_repeats(timed, pass, timed_->inputs.size()),
                                     runner::passes_for(calls / static_cast<std::size_t>(processes) + 1, batches));
  }
  observer_.activity(entrant.way.name + ": timing");
  auto quiet = observer_;
  quiet.activity = [](const std::string& /*activity*/) {};
  auto result = runner::run_case(once, quiet);
  result.scores = answered.result.scores;
  result.signatures = answered.result.signatures;
  entrant.passes(result);
  entrant.process_time = *result.elapsed / processes;
  entrant.result = std::move(result);
}

void Screen::add_remarks(const Entrant* winner, std::vector<std::string>& warnings,
                         std::vector<std::string>& notes) const {
  if (!timed_) return;
  const auto& settings = plan_.baseline.settings;
  const auto checked = checked_inputs();
  if (took_stored_) {
    notes.push_back(
        fmt::format("Yours ran in {}, since transformers keeps the type in which a model is stored. If your "
                    "code asks for another, give that with --precision.",
                    *expected_.model.info.precision));
  }
  for (const auto& note : expected_.model.info.notes) notes.push_back("Of yours: " + note);
  const auto earlier = warnings.size();
  if (!measure_) {
    warnings.emplace_back("The baseline gives no answers, so nothing shows that a contender does the same work.");
  } else if (!input_file(settings) && settings.text.empty() && settings.files.empty() && settings.input.empty()) {
    warnings.emplace_back(
        "The inputs are built-in ones, which cannot vouch for the answers to yours. Give those with --sentences, "
        "--pairs or --files.");
  } else if (checked < kEnoughToVouch) {
    warnings.push_back(fmt::format("Answers were checked on {}, which is too few to vouch for them. {}",
                                   counted(checked, "input"),
                                   checked < given_ ? "A longer --time-limit checks more." : "Give 100 or more."));
  }
  if (measure_ && winner != nullptr && !winner->is_exact) {
    constexpr auto kInexact =
        "The winner's answers are not exactly yours: --min-agreement 1 admits only those that are.";
    if (warnings.size() > earlier) {
      warnings.back() += fmt::format(" {}", kInexact);
    } else {
      notes.push_back(fmt::format("{} On inputs unlike these, it may agree less.", kInexact));
    }
  }
  const auto is_cut = [](const record::Sentence& one) { return one.answer.cut_tokens > 0; };
  if (const auto cut = static_cast<std::size_t>(std::ranges::count_if(expected_.sentences, is_cut)); cut > 0)
    notes.push_back(fmt::format("The model cuts {} of the checked inputs to the length that it takes.", cut));
  if (timed_->inputs.size() < given_) {
    notes.push_back(fmt::format("Of the {} inputs, {} were checked and {} timed, chosen evenly by their length.",
                                given_, checked == given_ ? "all" : std::to_string(checked), timed_->inputs.size()));
  }
}

}  // namespace wisdom::tune
