#include <algorithm>
#include <limits>
#include <ranges>
#include <vector>

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include "layers/attention.hpp"

namespace wisdom::libtorch {
namespace {

/// Adjacent groups of a mask, padded to one size with copies of their last query and key. It is on the device.
class PaddedGroups {
 public:
  PaddedGroups(const AttentionMask& mask, std::span<const AttentionMask::Group> groups, c10::Device device)
      : count_(std::ssize(groups)),
        first_query_(groups.front().first_query),
        first_key_(mask.key_rows(groups.front()).front()) {
    for (const auto& group : groups) {
      queries_ = std::max(queries_, group.queries);
      keys_ = std::max(keys_, group.keys);
    }
    std::vector<std::int64_t> query_rows, key_rows, real_rows, places, key_counts;
    for (const auto& group : groups) {
      for (std::int64_t at = 0; at < queries_; ++at) {
        if (at < group.queries) real_rows.push_back(std::ssize(query_rows));
        query_rows.push_back(group.first_query + std::min(at, group.queries - 1));
        places.push_back(group.place_of(std::min(at, group.queries - 1)));
      }
      for (std::int64_t at = 0; at < keys_; ++at)
        key_rows.push_back(mask.key_rows(group)[std::min(at, group.keys - 1)]);
      key_counts.push_back(group.keys);
    }
    const auto on_device = [&](const std::vector<std::int64_t>& values) {
      return as_tensor(values).to(device, at::kLong, /*non_blocking=*/false, /*copy=*/true);
    };
    if (real_rows.size() < query_rows.size()) {
      query_rows_ = on_device(query_rows);
      real_rows_ = on_device(real_rows);
    }
    if (!std::ranges::equal(key_rows, std::views::iota(first_key_, first_key_ + count_ * keys_)))
      key_rows_ = on_device(key_rows);
    if (std::ranges::min(key_counts) < keys_) key_counts_ = on_device(key_counts).view({-1, 1, 1, 1});
    places_ = on_device(places).view({count_, 1, queries_, 1});
  }

  /// Each is [groups, rows, columns].
  [[nodiscard]] at::Tensor queries(const at::Tensor& rows) const {
    return gather(rows, query_rows_, first_query_, queries_);
  }
  [[nodiscard]] at::Tensor keys(const at::Tensor& rows) const { return gather(rows, key_rows_, first_key_, keys_); }
  /// From [groups × queries, columns].
  [[nodiscard]] at::Tensor unpadded(const at::Tensor& rows) const {
    return real_rows_.defined() ? rows.index_select(0, real_rows_) : rows;
  }

  /// Whether LibTorch's own causal mask is the right one.
  [[nodiscard]] bool is_causal(Window window) const {
    return window.after == 0 && window.before >= keys_ - 1 && queries_ == keys_ && !key_counts_.defined() &&
           !real_rows_.defined();
  }

  /// [groups, 1, queries, keys]: each key's place less its query's.
  [[nodiscard]] at::Tensor distances() const { return at::arange(keys_, places_.options()).sub(places_); }

  /// Whether a query sees a key, to be broadcast. Undefined where all see all.
  [[nodiscard]] at::Tensor visible(Window window) {
    const auto known = std::ranges::find(visible_, window, &std::pair<Window, at::Tensor>::first);
    if (known != visible_.end()) return known->second;
    at::Tensor seen;
    if (window.before < keys_ - 1 || window.after < queries_ - 1) {
      const auto distance = distances();
      seen = distance.ge(-window.before).logical_and(distance.le(window.after));
    }
    if (key_counts_.defined()) {
      const auto real = at::arange(keys_, places_.options()).lt(key_counts_);
      seen = seen.defined() ? seen.logical_and(real) : real;
    }
    return visible_.emplace_back(window, seen).second;
  }

 private:
  [[nodiscard]] at::Tensor gather(const at::Tensor& rows, const at::Tensor& chosen, std::int64_t first,
                                  std::int64_t each) const {
    return (chosen.defined() ? rows.index_select(0, chosen) : rows.narrow(0, first, count_ * each))
        .unflatten(0, {count_, each});
  }

  std::int64_t count_, first_query_, first_key_, queries_ = 0, keys_ = 0;
  at::Tensor query_rows_, real_rows_, key_rows_, key_counts_;  ///< Undefined where nothing is padded or moved.
  at::Tensor places_;
  std::vector<std::pair<Window, at::Tensor>> visible_;
};

/// [groups, heads, queries, keys], with minus infinity for a key that isn't seen.
at::Tensor bias_by_distance(const at::Tensor& table, const at::Tensor& distances, const at::Tensor& visible) {
  const auto columns = distances.squeeze(1).add(table.size(1) / 2);
  const auto bias = table.index_select(1, columns.view(-1)).unflatten(1, columns.sizes()).transpose(0, 1);
  return visible.defined() ? bias.masked_fill(visible.logical_not(), -std::numeric_limits<double>::infinity()) : bias;
}

at::Tensor attend_in_one_call(const Attention& attention, const at::Tensor& queries, const at::Tensor& keys_values,
                              PaddedGroups& groups) {
  const bool causal = groups.is_causal(attention.window) && !attention.distance_bias.defined();
  auto seen = causal ? at::Tensor() : groups.visible(attention.window);
  if (attention.distance_bias.defined()) seen = bias_by_distance(attention.distance_bias, groups.distances(), seen);

  const auto by_head = [&](const at::Tensor& rows) {
    return rows.unflatten(2, {-1, attention.head_width}).transpose(1, 2);
  };
  const auto width = attention.key_width();
  const auto keys = groups.keys(keys_values.narrow(1, -2 * width, 2 * width));
  const auto heads = at::scaled_dot_product_attention(
      by_head(groups.queries(queries.narrow(1, 0, attention.heads * attention.head_width))),
      by_head(keys.narrow(2, 0, width)), by_head(keys.narrow(2, width, width)),
      seen.defined() ? std::optional(seen) : std::nullopt, 0, causal, attention.scale,
      /*enable_gqa=*/attention.key_heads < attention.heads);
  return groups.unpadded(heads.transpose(1, 2).reshape({-1, attention.heads * attention.head_width}));
}

}  // namespace

at::Tensor attend_plainly(const Attention& attention, const at::Tensor& queries, const at::Tensor& keys_values,
                          const AttentionMask& mask) {
  using Calls = std::vector<PaddedGroups>;
  if (!mask.memo().has_value()) {
    auto& calls = mask.memo().emplace<Calls>();
    const auto groups = mask.groups();
    const auto each = attention.pads_batch ? groups.size() : 1;
    for (std::size_t first = 0; first < groups.size(); first += each)
      calls.emplace_back(mask, groups.subspan(first, each), queries.device());
  }
  std::vector<at::Tensor> attended;
  for (auto& groups : std::any_cast<Calls&>(mask.memo()))
    attended.push_back(attend_in_one_call(attention, queries, keys_values, groups));
  return attended.size() == 1 ? attended.front() : at::cat(attended);
}

}  // namespace wisdom::libtorch
