#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "candidate_table.hpp"
#include "task_table.hpp"
#include "wisdom/engines/tasks/ranking.hpp"

namespace wisdom::engines {
namespace {

/// Fewer are summed sooner than threads wake.
constexpr std::size_t kLeastSharedTerms = 1U << 15U;

/// Reads "[CLS] K masks [SEP] description [SEP]", and scores each candidate by the logits of its tokens in the slots.
class ReverseDictionary final : public Task {
 public:
  ReverseDictionary(const TextSetup& text_setup, Network& network)
      : Task(text_setup),
        network_(network),
        candidates_(setup.request.candidates),
        start_(setup.need(tokenizer.special().start, "start")),
        separator_(setup.need(tokenizer.special().separator, "separator")),
        mask_(setup.need(tokenizer.special().mask, "mask")) {
    setup.check_vocabulary(network.add_masked_lm());
    if (network.lacks_second_segment()) {
      throw unsupported(setup.config.path(), "a reverse dictionary needs two segments, but type_vocab_size is 1");
    }
    auto training = network.read_training();
    slots_ = choose_slots(setup, training);
    trained_table_ = std::move(training.table);
  }

  void prepare(protocol::ModelInfo& info) override {
    const auto table = tokenize_candidates(setup, slots_, info);
    slots_ = table.slots;
    scores_.resize(table.ids.size() / slots_);
    info.candidates = std::ssize(scores_);
    choose_columns(table.ids);
    if (trained_table_ && !setup.request.settings.candidate_count && *trained_table_ != table.ids) {
      info.warnings.emplace_back(
          "The candidates differ from those in the checkpoint's wisdom2subwords; yours are used.");
    }
  }

  TokenizedInput encode(std::string_view text, std::size_t max_length) const override {
    const auto description = tokenizer.pieces(text);
    const auto kept = std::min(description.size(), max_length - slots_ - kSpecialTokensAroundSlots);
    text::Ids ids(slots_ + 2, mask_);
    ids.front() = start_;
    ids.back() = separator_;
    ids.insert(ids.end(), description.begin(), description.begin() + static_cast<std::ptrdiff_t>(kept));
    ids.push_back(separator_);
    return {{std::move(ids), description.size() - kept, slots_ + 2}};
  }

  TokenRange tokens_to_read(const text::Ids& /*ids*/) const override { return {1, slots_}; }

  protocol::Prediction decode(Rows logits) override {
    return rank(score(logits), Scoring::softmax, [&](std::size_t index) {
      const auto given = candidates_.size();
      return index < given ? candidates_[index] : fmt::format("generated #{}", index - given + 1);
    });
  }

  std::optional<int> rank_of(const std::string& candidate, Rows logits) override {
    const auto found = std::ranges::find(candidates_, candidate);
    if (found == candidates_.end()) return std::nullopt;
    return place_of(score(logits), static_cast<std::size_t>(found - candidates_.begin()));
  }

 private:
  std::span<const float> score(Rows logits) {
    const auto count = scores_.size();
    const auto sum_slots = [&](std::size_t first, std::size_t end) {
      auto* sums = scores_.data();
      std::fill(sums + first, sums + end, 0.F);
      // Slot by slot, since one slot's logits fit the cache.
      for (std::size_t slot = 0; slot < slots_; ++slot) {
        const auto* row = logits[slot].data();
        const auto* columns = columns_.data() + slot * count;
        for (auto candidate = first; candidate < end; ++candidate) sums[candidate] += row[columns[candidate]];
      }
    };
    if (columns_.size() < kLeastSharedTerms) {
      sum_slots(0, count);
    } else {
      network_.parallel_for(count, sum_slots);
    }
    return scores_;
  }

  /// Asks for the logits of the candidates' tokens alone, unless those are most of the vocabulary.
  void choose_columns(const std::vector<std::int64_t>& table) {
    std::vector<std::int32_t> column_of(tokenizer.size(), -1);
    std::vector<std::int64_t> used;
    for (const auto id : table) {
      if (column_of[id] >= 0) continue;
      column_of[id] = static_cast<std::int32_t>(used.size());
      used.push_back(id);
    }
    const bool narrowed = 2 * used.size() <= column_of.size() && network_.keep_logits(used);
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      for (auto at = slot; at < table.size(); at += slots_) {
        columns_.push_back(narrowed ? column_of[table[at]] : static_cast<std::int32_t>(table[at]));
      }
    }
  }

  Network& network_;
  const std::vector<std::string>& candidates_;
  std::int32_t start_, separator_, mask_;
  std::optional<std::vector<std::int64_t>> trained_table_;
  std::size_t slots_ = 0;
  std::vector<std::int32_t> columns_;  ///< [slots, candidates]: which of the head's logits counts.
  std::vector<float> scores_;          ///< Of each candidate, for the input that was scored last.
};

}  // namespace

std::unique_ptr<Task> make_reverse_dictionary(const TextSetup& setup, Network& network) {
  return std::make_unique<ReverseDictionary>(setup, network);
}

}  // namespace wisdom::engines
