#include "wisdom/record/metrics.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "wisdom/record/figures.hpp"

namespace wisdom::record {
namespace {

constexpr auto kMetrics = std::to_array<Metric>({
    {"output_tokens", "output tokens", Scale::length,
     "The mean length of an answer, its closing token included. A longer one takes longer."},
    {"first_token", "time to first token", Scale::time,
     "From the start of a call, tokenizing and any encoder included, until its first token is chosen."},
    {"later_token", "time per later token", Scale::time,
     "One step of the decoder after its first, for a whole batch and beam."},
    {"encoder", "encoder", Scale::time, "The time to read the input, in a model that has an encoder and a decoder."},
    {"decoder", "decoder", Scale::time, "The time to write the whole answer after that, with the search."},
    {"tokens_per_second", "tokens per second", Scale::rate,
     "The tokens of all answers, over the whole time of their calls."},
    {"bleu", "BLEU", Scale::points, "How many runs of words the answers share with the references, from 0 to 100."},
    {"chrf", "chrF", Scale::points, "How many runs of characters they share with the references, from 0 to 100."},
    {"bleu_lowercase", "case-insensitive BLEU", Scale::points,
     "How many runs of words the answers share with the references in lower case, from 0 to 100."},
    {"chrf_lowercase", "case-insensitive chrF", Scale::points,
     "How many runs of characters they share with the references in lower case, from 0 to 100."},
    {"accuracy", "accuracy", Scale::share, "How often the best label is the reference."},
    {"top_1", "top-1", Scale::share, "How often the best answer is the reference."},
    {"top_3", "top-3", Scale::share, "How often the reference is among the best three."},
    {"median_rank", "median rank", Scale::rank, "The reference's usual place among all candidates; 1 is the best."},
});

std::optional<stats::Estimate> mean_length(const Case& result) {
  double tokens = 0;
  for (const auto& sentence : result.sentences) {
    if (!sentence.answer.output_tokens) return std::nullopt;
    tokens += *sentence.answer.output_tokens;
  }
  if (result.sentences.empty()) return std::nullopt;
  return stats::Estimate{.median = tokens / static_cast<double>(result.sentences.size())};
}

std::optional<stats::Estimate> estimate_of(const Metric& metric, const Case& result) {
  if (metric.scale == Scale::time) return stats::estimate(generation_times(result, metric.key));
  if (metric.scale == Scale::length) return mean_length(result);
  if (metric.scale == Scale::rate) {
    auto rates = mean_token_times(result);
    for (auto& value : rates) value = 1e9 / value;
    return stats::estimate(std::move(rates));
  }
  const auto score = result.scores.find(std::string(metric.key));
  return score == result.scores.end() ? std::nullopt : std::optional(stats::Estimate{.median = score->second});
}

}  // namespace

Unit Metric::unit() const {
  return scale == Scale::time ? Unit{"ms", 1e6} : scale == Scale::share ? Unit{"%", 0.01} : Unit();
}

std::string Metric::text(double value) const {
  if (scale == Scale::time) return format_ns(value);
  if (scale == Scale::rate) return fmt::format("{:.{}f}", value, value < 10 ? 2 : value < 100 ? 1 : 0);
  if (scale == Scale::share) return fmt::format("{:.1f}%", 100 * value);
  if (scale == Scale::rank) return fmt::format("{}", value);
  return fmt::format("{:.{}f}", value, scale == Scale::points ? 2 : 1);
}

std::span<const Metric> metrics() { return kMetrics; }

std::vector<Reading> readings(const Case& result) {
  std::vector<Reading> found;
  for (const auto& metric : kMetrics) {
    if (const auto estimate = estimate_of(metric, result)) found.push_back({&metric, *estimate});
  }
  return found;
}

std::optional<stats::Estimate> find_reading(std::span<const Reading> all, const Metric& metric) {
  const auto found = std::ranges::find(all, &metric, &Reading::metric);
  return found == all.end() ? std::nullopt : std::optional(found->estimate);
}

}  // namespace wisdom::record
