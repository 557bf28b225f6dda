#include "wisdom/quality/scores.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "characters.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/quality/overlap.hpp"
#include "wisdom/quality/word_errors.hpp"
#include "wisdom/stats/estimate.hpp"

namespace wisdom::quality {
namespace {

using record::Case;
using record::Sentence;

/// A script or a worker need not name its task.
std::string task_of(const Case& result) { return result.model.info.task.value_or(result.settings.task.value_or("")); }

double share(const Case& result, const auto& holds) {
  return static_cast<double>(std::ranges::count_if(result.sentences, holds)) /
         static_cast<double>(result.sentences.size());
}

bool all(const Case& result, const auto& holds) { return std::ranges::all_of(result.sentences, holds); }

void no_score(Case& result, std::string_view cause) {
  result.warnings.push_back(fmt::format("--references gives no score: {}", cause));
}

bool has_text(const Sentence& sentence) { return sentence.answer.output.get<protocol::Text>() != nullptr; }

const std::string& text_of(const Sentence& sentence) { return sentence.answer.output.get<protocol::Text>()->text; }

std::vector<std::string> ranked_labels(const Sentence& sentence) {
  const auto* ranking = sentence.answer.output.get<protocol::Ranking>();
  return ranking == nullptr ? std::vector<std::string>() : ranking->labels;
}

/// A script may give its best label as a text.
std::vector<std::string> labels_of(const Sentence& sentence) {
  auto labels = ranked_labels(sentence);
  if (labels.empty() && has_text(sentence)) labels.push_back(text_of(sentence));
  return labels;
}

bool has_labels(const Sentence& sentence) { return !labels_of(sentence).empty(); }

void warn_of_casing(Case& result) {
  const double references = share(result, [](const Sentence& one) { return lower(*one.reference) != *one.reference; });
  const double outputs = share(result, [](const Sentence& one) { return lower(text_of(one)) != text_of(one); });
  if (references < 0.25 || outputs > references / 10) return;
  const bool takes_flag =
      task_of(result) != "text-generation" && backends::backend_of(result.settings).can(backends::Capability::fairseq);
  result.warnings.push_back(
      fmt::format("The references have capitals and the outputs next to none, which lowers BLEU and chrF. {}",
                  takes_flag ? "For a model that was trained on lower-cased text, add --lowercase."
                             : "To leave case out of the scores, lower-case the references."));
}

void warn_of_script(Case& result) {
  const auto mostly_cjk = [](const Sentence& sentence) {
    const auto codes = code_points(*sentence.reference);
    return 4 * std::ranges::count_if(codes, is_cjk) > std::ssize(codes);
  };
  if (share(result, mostly_cjk) < 0.25) return;
  result.warnings.emplace_back(
      "The references are in Chinese, Japanese or Korean, whose words BLEU's 13a tokenizer doesn't find, so BLEU "
      "misleads. Go by chrF.");
}

void score_texts(Case& result) {
  std::vector<Segment> segments;
  segments.reserve(result.sentences.size());
  for (const auto& sentence : result.sentences) segments.push_back({text_of(sentence), *sentence.reference});
  const bool lowercase = result.settings.lowercase;
  for (const auto& [name, measure] : {std::pair{"bleu", &bleu}, std::pair{"chrf", &chrf}}) {
    auto overlap = measure(segments, lowercase ? Casing::lower : Casing::mixed);
    const auto key = fmt::format("{}{}", name, lowercase ? "_lowercase" : "");
    result.scores[key] = overlap.score;
    result.signatures[key] = std::move(overlap.signature);
  }
  if (!lowercase) warn_of_casing(result);
  warn_of_script(result);
}

void score_transcripts(Case& result) {
  std::vector<Segment> segments;
  std::vector<std::string> plain;
  for (const auto& sentence : result.sentences) {
    segments.push_back({text_of(sentence), *sentence.reference});
    plain.insert(plain.end(), {normalized(text_of(sentence)), normalized(*sentence.reference)});
  }
  if (const auto rate = word_error_rate(segments)) result.scores["wer"] = *rate;
  for (std::size_t at = 0; at < segments.size(); ++at) segments[at] = {plain[2 * at], plain[2 * at + 1]};
  if (const auto rate = word_error_rate(segments)) result.scores["wer_normalized"] = *rate;
}

void score_labels(Case& result) {
  std::set<std::string> given;
  for (const auto& sentence : result.sentences) {
    for (auto& label : labels_of(sentence)) given.insert(std::move(label));
  }
  const auto is_given = [&](const Sentence& sentence) { return given.contains(*sentence.reference); };
  const auto first = ranked_labels(result.sentences.front());
  if (given.size() == 1 && first.size() == 1 && task_of(result) == "classification")
    return no_score(result, "the model gives one number for an input, and chooses no label.");
  const auto names = clip(fmt::format("{}", fmt::join(given, ", ")), 120);
  const auto stranger = std::ranges::find_if_not(result.sentences, is_given);
  if (std::ranges::none_of(result.sentences, is_given)) {
    return no_score(result,
                    fmt::format("the references, such as \"{}\", use none of the labels that the model gave ({}). "
                                "Write each as the model names it.",
                                clip(*stranger->reference, 40), names));
  }
  result.scores["accuracy"] =
      share(result, [](const Sentence& one) { return labels_of(one).front() == *one.reference; });
  const bool all_known = first.size() == given.size() && first.size() < protocol::kMostLabels;
  if (all_known && stranger != result.sentences.end()) {
    result.warnings.push_back(
        fmt::format("Some references, such as \"{}\", are none of the model's labels ({}), and count as wrong.",
                    clip(*stranger->reference, 40), names));
  }
}

/// A token without the mark that stands for the space before it.
std::string word_of(std::string_view token) {
  constexpr std::string_view kPieceSpace = "▁";
  if (token.starts_with(kPieceSpace)) token.remove_prefix(kPieceSpace.size());
  if (!token.starts_with("Ġ")) return std::string(token);
  // A byte-level vocabulary spells each byte that doesn't print as a character from U+0100 on.
  std::string bytes;
  for (const auto code : code_points(token).substr(1))
    bytes += static_cast<char>(code < 0x100 ? code : code <= 0x120 ? code - 0x100 : code <= 0x142 ? code - 0xA2 : 0xAD);
  return bytes;
}

void score_masks(Case& result) {
  const double exact = result.scores["top_1"] = share(result, [](const Sentence& sentence) {
    const auto best = labels_of(sentence).front();
    return best == *sentence.reference || word_of(best) == *sentence.reference;
  });
  const double caseless = share(result, [](const Sentence& sentence) {
    return word_of(labels_of(sentence).front()) == lower(*sentence.reference);
  });
  if (caseless > exact) {
    result.warnings.push_back(fmt::format(
        "With the references in lower case, as an uncased model needs them, top-1 would be {:.1f}%.", 100 * caseless));
  }
}

void score_ranks(Case& result) {
  if (all(result, [](const Sentence& sentence) { return sentence.answer.reference_rank.has_value(); })) {
    stats::Values ranks;
    ranks.reserve(result.sentences.size());
    for (const auto& sentence : result.sentences) ranks.push_back(*sentence.answer.reference_rank);
    result.scores = {{"top_1", share(result, [](const Sentence& one) { return *one.answer.reference_rank == 1; })},
                     {"top_3", share(result, [](const Sentence& one) { return *one.answer.reference_rank <= 3; })},
                     {"median_rank", stats::median(ranks)}};
    return;
  }
  if (!all(result, has_labels)) return no_score(result, "the worker gave neither ranks nor labels.");
  for (const std::ptrdiff_t best : {1, 3}) {
    if (!all(result, [&](const Sentence& sentence) { return std::ssize(labels_of(sentence)) >= best; })) break;
    result.scores[fmt::format("top_{}", best)] = share(result, [&](const Sentence& sentence) {
      const auto labels = labels_of(sentence);
      return std::ranges::find(labels, *sentence.reference) - labels.begin() < best;
    });
  }
  result.warnings.emplace_back("There is no median rank, since the worker doesn't rank the references.");
}

}  // namespace

void add_scores(Case& result) {
  const auto task = task_of(result);
  if (result.candidates) return score_ranks(result);
  if (task.ends_with("embedding") || task == "token-classification" || task == "tokenize")
    return no_score(result, fmt::format("there is none for the task {}.", task));
  if (!all(result, has_labels)) return no_score(result, "that takes a text or labels as the answer to every input.");
  if (task == "fill-mask") return score_masks(result);
  if (task == "question-answering") {
    result.scores["exact_match"] = share(
        result, [](const Sentence& one) { return normalized(labels_of(one).front()) == normalized(*one.reference); });
    return;
  }
  if (all(result, has_text) && !task.ends_with("classification"))
    return result.medium == protocol::kAudio ? score_transcripts(result) : score_texts(result);
  score_labels(result);
}

}  // namespace wisdom::quality
