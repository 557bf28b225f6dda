#include "wisdom/engines/libtorch/attention_mask.hpp"

namespace wisdom::libtorch {

std::int64_t AttentionMask::next_query() const {
  return groups_.empty() ? 0 : groups_.back().first_query + groups_.back().queries;
}

void AttentionMask::add(std::int64_t queries, std::span<const std::int64_t> rows, Masking masking) {
  groups_.push_back({next_query(), queries, std::ssize(key_rows_), std::ssize(rows), masking});
  key_rows_.insert(key_rows_.end(), rows.begin(), rows.end());
}

void AttentionMask::add_sentence(std::int64_t length, Masking masking) {
  const auto first = next_query();
  groups_.push_back({first, length, std::ssize(key_rows_), length, masking});
  for (auto row = first; row < first + length; ++row) key_rows_.push_back(row);
}

void AttentionMask::clear() {
  groups_.clear();
  key_rows_.clear();
}

}  // namespace wisdom::libtorch
