#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace wisdom::libtorch {

enum class Masking {
  none,
  causal,  ///< There are as many keys as queries, and each query sees the keys up to its own.
};

/// Which keys each query attends to. Keys are named by row, so hypotheses share a cache's rows without copying them.
class AttentionMask {
 public:
  struct Group {
    std::int64_t first_query = 0, queries = 0;
    std::int64_t first_key = 0, keys = 0;  ///< Within `key_rows`.
    Masking masking = Masking::none;
  };

  /// The next `queries` rows of queries see the keys in these rows.
  void add(std::int64_t queries, std::span<const std::int64_t> rows, Masking masking = Masking::none);
  /// The next `length` rows see each other.
  void add_sentence(std::int64_t length, Masking masking = Masking::none);
  /// Keeps the memory.
  void clear();

  [[nodiscard]] std::span<const Group> groups() const { return groups_; }
  [[nodiscard]] std::span<const std::int64_t> key_rows(const Group& group) const {
    return {key_rows_.data() + group.first_key, static_cast<std::size_t>(group.keys)};
  }

 private:
  [[nodiscard]] std::int64_t next_query() const;

  std::vector<Group> groups_;
  std::vector<std::int64_t> key_rows_;
};

}  // namespace wisdom::libtorch
