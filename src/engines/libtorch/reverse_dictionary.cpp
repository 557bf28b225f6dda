#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/engines/common/seeding.hpp"
#include "wisdom/engines/libtorch/task.hpp"

namespace wisdom::libtorch {
namespace {

constexpr std::size_t kFrameTokens = 3;  // The start, and a separator after the slots and after the description.
constexpr std::size_t kLeastSharedTerms = 1U << 15U;

/// Reads "[CLS] K masks [SEP] description [SEP]", and scores each candidate by the logits of its tokens in the slots.
class ReverseDictionary final : public Task {
 public:
  ReverseDictionary(const Blueprint& blueprint, Weights& weights)
      : blueprint_(blueprint),
        candidates_(blueprint.request.candidates),
        start_(blueprint.need(blueprint.tokenizer->special().start, "start")),
        separator_(blueprint.need(blueprint.tokenizer->special().separator, "separator")),
        mask_(blueprint.need(blueprint.tokenizer->special().mask, "mask")),
        head_(weights, blueprint.spec, blueprint.config) {
    if (blueprint.spec.segments && blueprint.spec.segments->size < 2) {
      throw unsupported(blueprint.config.path(), "a reverse dictionary needs two segments, but type_vocab_size is 1");
    }
    if (weights.contains(kCandidateTable)) trained_table_ = weights.take_ids(std::string(kCandidateTable));
    slots_ = read_slots(weights);
  }

  void prepare(Weights& weights, protocol::ModelInfo& info) override {
    std::vector<text::Ids> spellings;
    spellings.reserve(candidates_.size());
    for (const auto& candidate : candidates_) spellings.push_back(blueprint_.tokenizer->pieces(candidate));
    if (slots_ == 0) {
      slots_ = std::ranges::max(spellings, {}, &text::Ids::size).size();
      info.notes.push_back(fmt::format("K is {}, the tokens of the longest candidate; --slots sets another.", slots_));
    }
    if (slots_ + kFrameTokens >= blueprint_.max_length()) {
      throw bad_candidates(fmt::format("{} slots leave no room for a description in the model's {} positions", slots_,
                                       blueprint_.max_length()));
    }
    const auto table = build_table(spellings);
    const auto by_candidate = as_tensor(table).view({-1, static_cast<std::int64_t>(slots_)});
    info.candidates = by_candidate.size(0);
    choose_columns(weights, table);
    warn_of_unknown_tokens(spellings, info);
    if (trained_table_.defined() && !blueprint_.request.settings.candidate_count &&
        !trained_table_.equal(by_candidate)) {
      info.warnings.emplace_back(
          "The candidates differ from those in the checkpoint's wisdom2subwords; yours are used.");
    }
  }

  Framed frame(std::string_view text, std::size_t max_length) const override {
    const auto description = blueprint_.tokenizer->pieces(text);
    const auto kept = std::min(description.size(), max_length - slots_ - kFrameTokens);
    text::Ids ids(slots_ + 2, mask_);
    ids.front() = start_;
    ids.back() = separator_;
    ids.insert(ids.end(), description.begin(), description.begin() + static_cast<std::ptrdiff_t>(kept));
    ids.push_back(separator_);
    return {{std::move(ids), description.size() - kept, slots_ + 2}};
  }

  Stretch wanted(const Framed& /*input*/) const override { return {1, static_cast<std::int64_t>(slots_)}; }

  at::Tensor head(const at::Tensor& hidden, const TokenBatch& /*batch*/) const override { return head_(hidden); }

  std::optional<int> rank_of(const std::string& candidate, const at::Tensor& entry) const override {
    const auto found = std::ranges::find(candidates_, candidate);
    if (found == candidates_.end()) return std::nullopt;
    const auto scores = score(entry);
    const auto values = values_of(scores);
    const auto own = values.begin() + (found - candidates_.begin());
    // Of those that tie, the earlier comes first.
    const auto ahead = std::ranges::count_if(values, [&](float other) { return other > *own; });
    return static_cast<int>(1 + ahead + std::count(values.begin(), own, *own));
  }

  protocol::Output decode(const at::Tensor& entry) const override {
    return rank(score(entry).softmax(1), [&](std::int64_t index) {
      const auto past = index - std::ssize(candidates_);
      return past < 0 ? candidates_[static_cast<std::size_t>(index)] : fmt::format("generated #{}", past + 1);
    });
  }

 private:
  /// [1, candidates]. Slot by slot, since one slot's logits fit the cache.
  at::Tensor score(const at::Tensor& logits) const {
    const auto count = columns_.size() / slots_;
    auto scores = scratch_rows(1, static_cast<std::int64_t>(count)).zero_();
    auto* sums = scores.data_ptr<float>();
#pragma omp parallel if (columns_.size() >= kLeastSharedTerms)
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      const auto* row = logits.const_data_ptr<float>() + slot * logits.size(1);
      const auto* columns = columns_.data() + slot * count;
      // A static schedule gives a thread the same candidates in every slot, so none need wait.
#pragma omp for schedule(static) nowait
      for (std::size_t candidate = 0; candidate < count; ++candidate) sums[candidate] += row[columns[candidate]];
    }
    return scores;
  }

  /// The head computes the logits of the candidates' tokens alone, unless those are most of the vocabulary.
  void choose_columns(Weights& weights, const std::vector<std::int64_t>& table) {
    std::vector<std::int32_t> column_of(blueprint_.tokenizer->size(), -1);
    std::vector<std::int64_t> used;
    for (const auto id : table) {
      if (column_of[id] >= 0) continue;
      column_of[id] = static_cast<std::int32_t>(used.size());
      used.push_back(id);
    }
    if (2 * used.size() > column_of.size()) used.clear();
    head_.prepare(weights, used);
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      for (auto at = slot; at < table.size(); at += slots_) {
        columns_.push_back(used.empty() ? static_cast<std::int32_t>(table[at]) : column_of[table[at]]);
      }
    }
  }

  /// Zero where the candidates are to decide.
  std::size_t read_slots(const Weights& weights) const {
    const auto& file = weights.file();
    std::optional<std::int64_t> trained;
    if (file.hyper_parameters.contains("k")) trained = file.hyper_parameters.at("k");
    if (trained_table_.defined() && trained_table_.dim() == 2) trained = trained_table_.size(1);
    const auto given = blueprint_.request.settings.slots;
    if (trained && (*trained < 1 || (given && given != trained))) {
      throw weights.fault(fmt::format("it was trained with K = {}", *trained), "Leave out --slots, or check the file.");
    }
    const auto is_wisdomify = [](const auto& tensor) { return tensor.first.find("bert_mlm.") != std::string::npos; };
    if (!trained && !given && std::ranges::any_of(file.tensors, is_wisdomify)) {
      throw weights.fault("it doesn't say how many mask slots it was trained with",
                          "Give that number, the k of its training config, with --slots.");
    }
    return static_cast<std::size_t>(trained.value_or(given.value_or(0)));
  }

  /// For each candidate its ids, then masks.
  std::vector<std::int64_t> build_table(const std::vector<text::Ids>& spellings) const {
    std::vector<std::int64_t> table;
    for (std::size_t index = 0; const auto& spelling : spellings) {
      if (spelling.empty() || spelling.size() > slots_) {
        throw bad_candidates(fmt::format("\"{}\" has {}, but the model has {}", clip(candidates_[index], 80),
                                         counted(spelling.size(), "token"), counted(slots_, "slot")));
      }
      table.insert(table.end(), spelling.begin(), spelling.end());
      table.resize(++index * slots_, mask_);
    }
    add_generated(table);
    return table;
  }

  /// Up to `--candidate-count`. They are drawn from the whole vocabulary, since copies of a few would stay in the
  /// cache.
  void add_generated(std::vector<std::int64_t>& table) const {
    const auto& tokenizer = *blueprint_.tokenizer;
    const auto& [unknown, padding, start, separator, mask] = tokenizer.special();
    std::vector<std::int32_t> ordinary;
    const auto wanted = slots_ * static_cast<std::size_t>(blueprint_.request.settings.candidate_count.value_or(0));
    for (std::int32_t id = 0; table.size() < wanted && std::cmp_less(id, tokenizer.size()); ++id) {
      if (id != unknown && id != padding && id != start && id != separator && id != mask) ordinary.push_back(id);
    }
    for (std::uint64_t counter = 1; table.size() < wanted; ++counter) {
      table.push_back(ordinary.at(engines::split_mix(counter) % std::max<std::size_t>(ordinary.size(), 1)));
    }
  }

  void warn_of_unknown_tokens(const std::vector<text::Ids>& spellings, protocol::ModelInfo& info) const {
    const auto has_unknown = [&](const text::Ids& ids) {
      return std::ranges::find(ids, blueprint_.tokenizer->special().unknown) != ids.end();
    };
    if (const auto first = std::ranges::find_if(spellings, has_unknown); first != spellings.end()) {
      const auto& example = candidates_[static_cast<std::size_t>(first - spellings.begin())];
      info.warnings.push_back(
          fmt::format("{} of {} candidates hold unknown tokens, so their scores mean little; the first is \"{}\"{}.",
                      std::ranges::count_if(spellings, has_unknown), spellings.size(), clip(example, 40),
                      is_decomposed(example) ? ", which is in decomposed Unicode (save the file as NFC)" : ""));
    }
  }

  Error bad_candidates(std::string_view cause) const {
    return {Fault::model_files, fmt::format("cannot use the candidates in {}", *blueprint_.request.settings.candidates),
            cause, "Shorten or remove such candidates: none is ever cut."};
  }

  const Blueprint& blueprint_;
  const std::vector<std::string>& candidates_;
  std::int32_t start_, separator_, mask_;
  MaskedLmHead head_;
  at::Tensor trained_table_;
  std::size_t slots_ = 0;
  std::vector<std::int32_t> columns_;  ///< [slots, candidates]: which of the head's logits counts.
};

}  // namespace

std::unique_ptr<Task> make_reverse_dictionary(const Blueprint& blueprint, Weights& weights) {
  return std::make_unique<ReverseDictionary>(blueprint, weights);
}

}  // namespace wisdom::libtorch
