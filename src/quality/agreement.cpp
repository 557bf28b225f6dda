#include "wisdom/quality/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace wisdom::quality {
namespace {

using protocol::Output;

bool has_answer(const Output& output) { return !output.labels.empty() || output.text || !output.vector.empty(); }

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

std::optional<std::string> top_of(const Output& output) {
  return output.labels.empty() ? output.text : output.labels.front();
}

}  // namespace

std::optional<double> cosine(const Output& one, const Output& other) {
  if (one.vector.empty() || other.vector.empty()) return std::nullopt;
  if (one.vector == other.vector) return 1;
  if (one.vector.size() != other.vector.size()) return 0;
  const double lengths = std::sqrt(dot(one.vector, one.vector) * dot(other.vector, other.vector));
  return lengths > 0 ? dot(one.vector, other.vector) / lengths : 0;
}

bool agree(const Output& one, const Output& other) {
  return one.text == other.text && one.vector.empty() == other.vector.empty() &&
         cosine(one, other).value_or(1) >= kLeastCosine && covered(one, other) && covered(other, one);
}

Agreement agreement(const record::Case& one, const record::Case& other) {
  std::unordered_map<std::string_view, const Output*> others;
  for (const auto& sentence : other.sentences) {
    if (has_answer(sentence.answer.output)) others.emplace(sentence.text, &sentence.answer.output);
  }
  Agreement result;
  double tops = 0;
  double same_tops = 0;
  for (const auto& sentence : one.sentences) {
    const auto& ours = sentence.answer.output;
    if (!has_answer(ours) || !others.contains(sentence.text)) continue;
    const auto& theirs = *others[sentence.text];
    ++result.compared;
    if (!agree(ours, theirs) && ++result.differing == 1) result.first = {sentence.text, ours, theirs};
    if (const auto value = cosine(ours, theirs))
      result.least_cosine = std::min(*value, result.least_cosine.value_or(1));
    tops += top_of(ours) ? 1 : 0;
    same_tops += top_of(ours) && top_of(ours) == top_of(theirs) ? 1 : 0;
  }
  if (tops > 0) result.same_top_share = same_tops / tops;
  return result;
}

}  // namespace wisdom::quality
