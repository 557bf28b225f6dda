#pragma once

#include <algorithm>
#include <any>
#include <cstdint>
#include <span>
#include <vector>

namespace wisdom::libtorch {

/// How many places before and after its own a query sees.
struct Window {
  static constexpr std::int64_t kAll = INT32_MAX;

  [[nodiscard]] std::int64_t first(std::int64_t place) const { return std::max<std::int64_t>(place - before, 0); }
  [[nodiscard]] std::int64_t end(std::int64_t place, std::int64_t keys) const {
    return after == kAll ? keys : std::min(place + after + 1, keys);
  }
  bool operator==(const Window&) const = default;

  std::int64_t before = kAll, after = kAll;
};

inline constexpr Window kCausal{.after = 0};

/// Which keys belong to each query. Keys are named by row, so hypotheses share a cache's rows without copying them.
class AttentionMask {
 public:
  struct Group {
    /// In self-attention, the queries are the last of the keys.
    [[nodiscard]] std::int64_t place_of(std::int64_t query) const { return keys - queries + query; }

    std::int64_t first_query = 0, queries = 0;
    std::int64_t first_key = 0, keys = 0;  ///< Within `key_rows`.
  };

  /// The next `queries` rows of queries get the keys in these rows.
  void add(std::int64_t queries, std::span<const std::int64_t> rows);
  /// The next `length` rows get each other.
  void add_sentence(std::int64_t length);
  /// Keeps the memory.
  void clear();

  [[nodiscard]] std::span<const Group> groups() const { return groups_; }
  [[nodiscard]] std::span<const std::int64_t> key_rows(const Group& group) const {
    return {key_rows_.data() + group.first_key, static_cast<std::size_t>(group.keys)};
  }
  /// Of each query in its sentence, from 0.
  [[nodiscard]] std::span<const std::int64_t> places() const { return places_; }
  /// For what one layer works out from the mask, and the later ones use again. Any change empties it.
  [[nodiscard]] std::any& memo() const { return memo_; }

 private:
  void add_group(std::int64_t queries, std::int64_t keys);

  std::vector<Group> groups_;
  std::vector<std::int64_t> key_rows_, places_;
  mutable std::any memo_;
};

}  // namespace wisdom::libtorch
