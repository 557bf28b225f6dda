#include "wisdom/quality/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

namespace wisdom::quality {
namespace {

using protocol::Output;

constexpr std::size_t kLongestTextColumns = 80;

bool has_answer(const Output& output) {
  return !output.labels.empty() || !output.token_labels.empty() || output.text || !output.vector.empty();
}

double dot(const std::vector<float>& one, const std::vector<float>& other) {
  return std::transform_reduce(one.begin(), one.end(), other.begin(), 0.0, std::plus(),
                               [](double x, double y) { return x * y; });
}

/// Whether each label of `one` has its score in `other`, or might just have dropped off the end of its list.
bool covered(const Output& one, const Output& other) {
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

/// Empty for a vector.
std::vector<std::string> top_of(const Output& output) {
  if (!output.labels.empty()) return {output.labels.front()};
  return output.text ? std::vector{*output.text} : output.token_labels;
}

using InputKey = std::tuple<const std::string&, const std::optional<std::string>&>;

InputKey key_of(const record::Sentence& sentence) { return {sentence.text, sentence.pair}; }

}  // namespace

std::optional<double> cosine(const Output& one, const Output& other) {
  if (one.vector.empty() || other.vector.empty()) return std::nullopt;
  if (one.vector == other.vector) return 1;
  if (one.vector.size() != other.vector.size()) return 0;
  const double lengths = std::sqrt(dot(one.vector, one.vector) * dot(other.vector, other.vector));
  return lengths > 0 ? dot(one.vector, other.vector) / lengths : 0;
}

std::optional<std::size_t> first_differing_token(const Output& one, const Output& other) {
  const auto shared = std::min(one.token_labels.size(), other.token_labels.size());
  for (std::size_t at = 0; at < shared; ++at) {
    const auto [low, high] = std::minmax(one.token_scores[at], other.token_scores[at]);
    // The runner-up's score isn't kept, but a label with over half of the probability ties with none.
    const bool may_tie = low <= 0.5 + kScoreTolerance;
    if (high - low > kScoreTolerance || (one.token_labels[at] != other.token_labels[at] && !may_tie)) return at;
  }
  if (one.token_labels.size() != other.token_labels.size()) return shared;
  return std::nullopt;
}

bool agree(const Output& one, const Output& other) {
  return one.text == other.text && one.vector.empty() == other.vector.empty() &&
         cosine(one, other).value_or(1) >= kLeastCosine && covered(one, other) && covered(other, one) &&
         !first_differing_token(one, other);
}

Agreement agreement(const record::Case& one, const record::Case& other) {
  std::map<InputKey, const Output*> others;
  for (const auto& sentence : other.sentences) {
    if (has_answer(sentence.answer.output)) others.emplace(key_of(sentence), &sentence.answer.output);
  }
  Agreement result;
  double tops = 0;
  double same_tops = 0;
  for (const auto& sentence : one.sentences) {
    const auto& ours = sentence.answer.output;
    if (!has_answer(ours) || !others.contains(key_of(sentence))) continue;
    const auto& theirs = *others.at(key_of(sentence));
    ++result.compared;
    if (!agree(ours, theirs) && ++result.differing == 1)
      result.first = {input_text(sentence, kLongestTextColumns), ours, theirs};
    if (const auto value = cosine(ours, theirs))
      result.least_cosine = std::min(*value, result.least_cosine.value_or(1));
    if (const auto top = top_of(ours); !top.empty()) {
      ++tops;
      same_tops += top == top_of(theirs) ? 1 : 0;
    }
  }
  if (tops > 0) result.same_top_share = same_tops / tops;
  return result;
}

}  // namespace wisdom::quality
