#include "causes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/format.h>

#include "wisdom/metrics/samples.hpp"

namespace wisdom::compare {
namespace {

using record::Profile;
using record::SelfTimes;

constexpr std::size_t kMostCausesOfKind = 5;
/// Of the figure's change.
constexpr double kLeastCauseShare = 0.1;
/// A kind leads if its causes have so much of the change.
constexpr double kLeadingShare = 0.5;
constexpr std::string_view kImportStart = "import ";

/// Of one profiled process's whole time. Unlike times, shares stay the same when the machine changes its speed.
struct Shares {
  std::map<std::string, double> by_name;
  double unlisted = 0;  ///< The most that a name may have which a full list left out.

  void add(const SelfTimes& times, std::size_t most, Duration whole) {
    const auto share = [&](const record::SelfTime& entry) {
      return metrics::in_ns(entry.time) / std::max(metrics::in_ns(whole), 1.0);
    };
    for (const auto& entry : times) by_name[entry.name] += share(entry);
    if (times.size() >= most) unlisted = std::max(unlisted, share(times.back()));
  }
};

using SharesOf = std::function<Shares(const Profile&)>;

std::vector<const Profile*> profiles_of(const record::Case& side) {
  std::vector<const Profile*> all;
  if (side.profile) all.push_back(&*side.profile);
  for (const auto& profile : side.more_profiles) all.push_back(&profile);
  return all;
}

SharesOf in_call(const std::function<SelfTimes(const record::Inference&)>& list, std::size_t most) {
  return [=](const Profile& profile) {
    Shares shares;
    if (const auto& inference = profile.inference) shares.add(list(*inference), most, inference->phase.time);
    shares.by_name.erase("forward");  // It is all that the model does.
    return shares;
  };
}

SharesOf in_stages(const std::function<bool(std::string_view)>& counts) {
  return [=](const Profile& profile) {
    Duration whole{};
    for (const auto& [name, phase] : profile.stages) whole += counts(name) ? phase.time : Duration();
    Shares shares;
    for (const auto& [name, phase] : profile.stages) {
      if (counts(name)) shares.add(phase.functions, record::kMostFunctions, whole);
    }
    return shares;
  };
}

double share_of_change(const std::vector<Cause>& causes) {
  double sum = 0;
  for (const auto& cause : causes) sum += cause.share;
  return sum;
}

/// Splits one figure's change.
class Split {
 public:
  Split(const record::Case& before, const record::Case& after, const Change& change)
      : before_(profiles_of(before)),
        after_(profiles_of(after)),
        metric_(*metrics::find_metric(change.medians.name)),
        whole_before_(change.medians.before),
        whole_after_(whole_before_ * (1 + change.estimate)) {}

  [[nodiscard]] std::vector<Cause> causes() const {
    if (metric_.group != metrics::Group::load && metric_.group != metrics::Group::stage) return of_call();
    return of("function", in_stages([&](std::string_view stage) {
                if (metric_.group == metrics::Group::stage) return stage == metric_.key;
                return &metric_ == &metrics::kFirstAnswer || stage != name_of(protocol::Stage::first_inference);
              }));
  }

 private:
  /// An operator's time is also that of the function that calls it, and of the layer around both.
  [[nodiscard]] std::vector<Cause> of_call() const {
    auto layers = of("layer", in_call(&record::Inference::layers, record::kMostLayers));
    if (layers.empty() || layers.front().share < kLeadingShare)
      layers = of("layer", in_call([](const auto& call) { return merge_numbered(call.layers); }, record::kMostLayers));
    std::array kinds{
        of("operator", in_call(&record::Inference::operators, record::kMostOperators)),
        of("function", in_call([](const auto& call) { return call.phase.functions; }, record::kMostFunctions)),
        std::move(layers)};
    std::ranges::stable_sort(kinds, std::greater(),
                             [](const auto& kind) { return std::min(share_of_change(kind), kLeadingShare); });
    std::vector<Cause> all;
    for (const auto& kind : kinds) all.insert(all.end(), kind.begin(), kind.end());
    return all;
  }

  [[nodiscard]] std::vector<Cause> of(std::string_view kind, const SharesOf& shares_of) const {
    std::vector<Shares> earlier;
    std::vector<Shares> later;
    std::set<std::string> names;
    for (std::size_t round = 0; round < std::min(before_.size(), after_.size()); ++round) {
      if (before_[round]->failure || after_[round]->failure) continue;
      earlier.push_back(shares_of(*before_[round]));
      for (const auto& [name, share] : later.emplace_back(shares_of(*after_[round])).by_name) names.insert(name);
    }
    std::vector<Cause> found;
    for (const auto& name : names) {
      stats::Values from;
      stats::Values to;
      for (std::size_t round = 0; round < later.size(); ++round) {
        from.push_back(whole_before_ * earlier[round].by_name.try_emplace(name, earlier[round].unlisted).first->second);
        to.push_back(whole_after_ * later[round].by_name[name]);
      }
      Cause cause{metric_.key, kind, {name, stats::median(from), stats::median(to)}};
      cause.share = (cause.medians.after - cause.medians.before) / (whole_after_ - whole_before_);
      if (cause.share < kLeastCauseShare || !std::ranges::equal(from, to, std::less())) continue;
      // A profiler that under-counts the real cause lends some of its growth to every other entry.
      if (cause.medians.after < cause.medians.before * std::sqrt(whole_after_ / whole_before_)) continue;
      if (kind == "function" && name.starts_with(kImportStart)) {
        cause.kind = "import";
        cause.medians.name.erase(0, kImportStart.size());
      }
      found.push_back(std::move(cause));
    }
    std::ranges::stable_sort(found, std::greater(), &Cause::share);
    found.resize(std::min(found.size(), kMostCausesOfKind));
    return found;
  }

  std::vector<const Profile*> before_, after_;
  const metrics::Metric& metric_;
  double whole_before_, whole_after_;
};

}  // namespace

std::vector<Cause> find_causes(const record::Case& before, const record::Case& after, std::span<const Change> changes,
                               std::vector<std::string>& notes) {
  if (!before.profile || !after.profile) return {};
  for (const auto* side : {&before, &after}) {
    if (const auto& failure = side->profile->failure)
      notes.push_back(fmt::format("the profile of side {} failed {}", side->pairing->side, *failure));
  }
  std::vector<Cause> causes;
  for (bool explained = false; const auto& change : changes) {
    const auto* metric = metrics::find_metric(change.medians.name);
    if (change.verdict == Verdict::pass || change.estimate <= change.threshold || metric == nullptr) continue;
    // A profile is of the usual call, and says nothing of a tail or of memory.
    const bool profiled =
        metric == &metrics::kLatency || metric->group == metrics::Group::load || metric->group == metrics::Group::stage;
    // The first answer rises with either of the others.
    if (!profiled || (explained && metric == &metrics::kFirstAnswer)) continue;
    explained = true;
    const auto found = Split(before, after, change).causes();
    causes.insert(causes.end(), found.begin(), found.end());
    if (found.empty() && change.verdict == Verdict::regression) {
      notes.push_back(fmt::format(
          "the profiles name nothing that has a tenth of the change of {}: it is spread out, or where they cannot see",
          metric->key));
    }
  }
  return causes;
}

}  // namespace wisdom::compare
