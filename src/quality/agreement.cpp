#include "wisdom/quality/agreement.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "wisdom/stats/estimate.hpp"

namespace wisdom::quality {
namespace {

using protocol::Output;
using protocol::Ranking;
using protocol::Text;
using protocol::TokenLabels;
using protocol::Vector;

constexpr std::size_t kLongestTextColumns = 80;

double dot(const std::vector<float>& one, const std::vector<float>& other) {
  return std::transform_reduce(one.begin(), one.end(), other.begin(), 0.0, std::plus(),
                               [](double x, double y) { return x * y; });
}

double cosine_of(const std::vector<float>& one, const std::vector<float>& other) {
  if (one == other) return 1;
  if (one.size() != other.size()) return 0;
  const double lengths = std::sqrt(dot(one, one) * dot(other, other));
  return lengths > 0 ? dot(one, other) / lengths : 0;
}

/// Whether each label of `one` has its score in `other`, or might just have dropped off the end of its list.
bool covered(const Ranking& one, const Ranking& other) {
  for (std::size_t at = 0; at < one.labels.size(); ++at) {
    const auto near = [&](double score) { return std::abs(one.scores[at] - score) <= kScoreTolerance; };
    bool found = other.labels.size() == protocol::kMostLabels && near(other.scores.back());
    for (std::size_t place = 0; place < other.labels.size(); ++place) {
      found = found || (other.labels[place] == one.labels[at] && near(other.scores[place]));
    }
    if (!found) return false;
  }
  return true;
}

bool alike(const Ranking& one, const Ranking& other) { return covered(one, other) && covered(other, one); }
bool alike(const TokenLabels& one, const TokenLabels& other) { return !first_differing_token(one, other); }
bool alike(const Text& one, const Text& other) { return one == other; }
bool alike(const Vector& one, const Vector& other) { return cosine_of(one.values, other.values) >= kLeastCosine; }

double logit(double score) { return std::log(score) - std::log1p(-score); }

bool same_logit(double one, double other) {
  // Near 1, a float has too few digits to give the logit back.
  constexpr double kRoundingNearOne = 3e-7;
  return one == other || (one > 0.5 && std::abs(one - other) < kRoundingNearOne) ||
         std::abs(logit(one) - logit(other)) <= kLogitTolerance;
}

/// Empty for a vector.
std::vector<std::string> top_of(const Output& output) {
  if (const auto* ranking = output.get<Ranking>()) return {ranking->labels.front()};
  if (const auto* text = output.get<Text>()) return {text->text};
  if (const auto* tokens = output.get<TokenLabels>()) return tokens->labels;
  return {};
}

/// The share of the longer text that comes before they first differ.
double same_start(const std::string& one, const std::string& other) {
  const auto same = std::ranges::mismatch(one, other).in1 - one.begin();
  return one == other ? 1 : static_cast<double>(same) / static_cast<double>(std::max(one.size(), other.size()));
}

using InputKey = std::tuple<const std::string&, const std::optional<std::string>&>;

InputKey key_of(const record::Sentence& sentence) { return {sentence.text, sentence.pair}; }

struct Match {
  const record::Sentence* ours;
  const Output* theirs;
};

std::vector<Match> matches_of(const record::Case& one, const record::Case& other) {
  std::map<InputKey, const record::Sentence*> others;
  for (const auto& sentence : other.sentences) others.emplace(key_of(sentence), &sentence);
  std::vector<Match> matches;
  for (const auto& sentence : one.sentences) {
    const auto found = others.find(key_of(sentence));
    if (sentence.answer.output.empty() || found == others.end()) continue;
    const bool kept_vector = std::cmp_less(found->second - other.sentences.data(), record::kMostVectors);
    const auto& theirs = found->second->answer.output;
    if (!theirs.empty() || kept_vector || sentence.answer.output.get<Vector>() == nullptr)
      matches.push_back({&sentence, &theirs});
  }
  return matches;
}

/// With its label. A vector of one number is a score too, and its cosine would say nothing.
std::optional<std::pair<std::string_view, double>> single_score_of(const Output& output) {
  const auto* ranking = output.get<Ranking>();
  if (ranking != nullptr && ranking->labels.size() == 1) return {{ranking->labels.front(), ranking->scores.front()}};
  const auto* vector = output.get<Vector>();
  if (ranking == nullptr && vector != nullptr && vector->values.size() == 1) return {{"", vector->values.front()}};
  return std::nullopt;
}

/// Of each side. Empty unless all answers are one score under one label.
std::array<stats::Values, 2> single_scores_of(std::span<const Match> matches) {
  std::array<stats::Values, 2> scores;
  std::optional<std::string_view> label;
  for (const auto& [ours, theirs] : matches) {
    for (std::size_t side = 0; const auto& score : {single_score_of(ours->answer.output), single_score_of(*theirs)}) {
      if (!score || score->first != label.value_or(score->first)) return {};
      label = score->first;
      scores[side++].push_back(score->second);
    }
  }
  return scores;
}

bool behind_sigmoid(const stats::Values& scores) {
  return !scores.empty() && std::ranges::all_of(scores, [](double score) { return score >= 0 && score <= 1; });
}

}  // namespace

std::optional<double> cosine(const Output& one, const Output& other) {
  const auto* ours = one.get<Vector>();
  const auto* theirs = other.get<Vector>();
  if (ours == nullptr || theirs == nullptr) return std::nullopt;
  return cosine_of(ours->values, theirs->values);
}

std::optional<double> changed_length(const Output& one, const Output& other) {
  const auto* ours = one.get<Vector>();
  const auto* theirs = other.get<Vector>();
  if (ours == nullptr || theirs == nullptr) return std::nullopt;
  const double ratio = std::sqrt(dot(theirs->values, theirs->values) / dot(ours->values, ours->values));
  return std::isfinite(ratio) && std::abs(ratio - 1) > kLengthTolerance ? std::optional(ratio) : std::nullopt;
}

std::string score_text(const Ranking& ranking, std::size_t place, int decimals) {
  const double score = ranking.scores[place];
  if (ranking.scores.size() > 1 || score <= 0 || score >= 1) return fmt::format("{:.{}f}", score, decimals);
  return fmt::format("{:.4g}, logit {:.{}f}", score, logit(score), decimals);
}

std::optional<std::size_t> first_differing_token(const TokenLabels& one, const TokenLabels& other) {
  const auto shared = std::min(one.labels.size(), other.labels.size());
  for (std::size_t at = 0; at < shared; ++at) {
    const auto [low, high] = std::minmax(one.scores[at], other.scores[at]);
    // The runner-up's score isn't kept, but a label with over half of the probability ties with none.
    const bool may_tie = low <= 0.5 + kScoreTolerance;
    if (high - low > kScoreTolerance || (one.labels[at] != other.labels[at] && !may_tie)) return at;
  }
  if (one.labels.size() != other.labels.size()) return shared;
  return std::nullopt;
}

bool agree(const Output& one, const Output& other) {
  const auto has_match = [&]<class Kind>(const Kind& ours) {
    const auto* theirs = other.get<Kind>();
    return theirs != nullptr && alike(ours, *theirs);
  };
  return one.predictions().size() == other.predictions().size() && !changed_length(one, other) &&
         std::ranges::all_of(one.predictions(), [&](const auto& ours) { return std::visit(has_match, ours); });
}

std::optional<Measure> Agreement::least() const {
  std::optional<Measure> lowest;
  const auto consider = [&](std::string_view name, std::optional<double> value) {
    if (value && (!lowest || *value < lowest->value)) lowest = {name, *value};
  };
  consider("least cosine", least_cosine);
  consider("share of equal answers", same_top_share);
  consider("rank correlation", rank_correlation);
  return lowest;
}

Agreement agreement(const record::Case& one, const record::Case& other) {
  if (one.prompt_seed != other.prompt_seed) return {};
  const auto matches = matches_of(one, other);
  const auto [our_scores, their_scores] = single_scores_of(matches);
  const bool by_logits = behind_sigmoid(our_scores) && behind_sigmoid(their_scores);
  Agreement result{.compared = matches.size(), .single_scores = !our_scores.empty()};
  double tops = 0;
  double same_tops = 0;
  stats::Values same_starts;
  for (std::size_t at = 0; at < matches.size(); ++at) {
    const auto& ours = matches[at].ours->answer.output;
    const auto& theirs = *matches[at].theirs;
    const bool same = agree(ours, theirs) && (!by_logits || same_logit(our_scores[at], their_scores[at]));
    if (!same && ++result.differing == 1)
      result.first = {input_text(*matches[at].ours, kLongestTextColumns), ours, theirs};
    result.missing += theirs.predictions().size() < ours.predictions().size() ? 1 : 0;
    if (result.single_scores && ours.get<Ranking>() == nullptr) continue;
    result.stretched += changed_length(ours, theirs) ? 1 : 0;
    if (ours.get<Vector>() != nullptr && theirs.get<Vector>() == nullptr) result.least_cosine = 0;
    if (const auto value = cosine(ours, theirs))
      result.least_cosine = std::min(*value, result.least_cosine.value_or(1));
    if (ours.get<Text>() != nullptr && theirs.get<Text>() != nullptr)
      same_starts.push_back(same_start(ours.get<Text>()->text, theirs.get<Text>()->text));
    if (const auto top = top_of(ours); !top.empty()) {
      ++tops;
      same_tops += top == top_of(theirs) ? 1 : 0;
    }
  }
  if (tops > 0 && !result.single_scores) result.same_top_share = same_tops / tops;
  // Scores that all but tie may change places.
  if (result.single_scores && result.differing == 0) result.rank_correlation = 1;
  if (our_scores.size() > 1 && result.differing > 0)
    result.rank_correlation = stats::rank_correlation(our_scores, their_scores).value_or(0);
  if (tops > 0 && one.model.info.task == "text-generation")
    result.same_start_share = same_starts.empty() ? 1
                                                  : std::reduce(same_starts.begin(), same_starts.end()) /
                                                        static_cast<double>(same_starts.size());
  return result;
}

}  // namespace wisdom::quality
