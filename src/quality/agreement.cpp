#include "wisdom/quality/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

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

}  // namespace

std::optional<double> cosine(const Output& one, const Output& other) {
  const auto* ours = one.get<Vector>();
  const auto* theirs = other.get<Vector>();
  if (ours == nullptr || theirs == nullptr) return std::nullopt;
  return cosine_of(ours->values, theirs->values);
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
  return one.predictions().size() == other.predictions().size() &&
         std::ranges::all_of(one.predictions(), [&](const auto& ours) { return std::visit(has_match, ours); });
}

Agreement agreement(const record::Case& one, const record::Case& other) {
  if (one.prompt_seed != other.prompt_seed) return {};
  std::map<InputKey, const Output*> others;
  for (const auto& sentence : other.sentences) {
    if (!sentence.answer.output.empty()) others.emplace(key_of(sentence), &sentence.answer.output);
  }
  Agreement result;
  double tops = 0;
  double same_tops = 0;
  stats::Values same_starts;
  for (const auto& sentence : one.sentences) {
    const auto& ours = sentence.answer.output;
    if (ours.empty() || !others.contains(key_of(sentence))) continue;
    const auto& theirs = *others.at(key_of(sentence));
    ++result.compared;
    if (!agree(ours, theirs) && ++result.differing == 1)
      result.first = {input_text(sentence, kLongestTextColumns), ours, theirs};
    if (const auto value = cosine(ours, theirs))
      result.least_cosine = std::min(*value, result.least_cosine.value_or(1));
    if (ours.get<Text>() != nullptr && theirs.get<Text>() != nullptr)
      same_starts.push_back(same_start(ours.get<Text>()->text, theirs.get<Text>()->text));
    if (const auto top = top_of(ours); !top.empty()) {
      ++tops;
      same_tops += top == top_of(theirs) ? 1 : 0;
    }
  }
  if (tops > 0) result.same_top_share = same_tops / tops;
  if (!same_starts.empty() && one.model.info.task == "text-generation")
    result.same_start_share =
        std::reduce(same_starts.begin(), same_starts.end()) / static_cast<double>(same_starts.size());
  return result;
}

}  // namespace wisdom::quality
