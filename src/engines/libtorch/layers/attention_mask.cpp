#include "layers/attention_mask.hpp"

namespace wisdom::libtorch {

void AttentionMask::add_group(std::int64_t queries, std::int64_t keys) {
  groups_.push_back({std::ssize(places_), queries, std::ssize(key_rows_), keys});
  for (std::int64_t query = 0; query < queries; ++query) places_.push_back(groups_.back().place_of(query));
  memo_.reset();
}

void AttentionMask::add(std::int64_t queries, std::span<const std::int64_t> rows) {
  add_group(queries, std::ssize(rows));
  key_rows_.insert(key_rows_.end(), rows.begin(), rows.end());
}

void AttentionMask::add_sentence(std::int64_t length) {
  const auto first = std::ssize(places_);
  add_group(length, length);
  for (auto row = first; row < first + length; ++row) key_rows_.push_back(row);
}

void AttentionMask::clear() {
  groups_.clear();
  key_rows_.clear();
  places_.clear();
  memo_.reset();
}

}  // namespace wisdom::libtorch
