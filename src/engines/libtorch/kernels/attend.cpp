#include <limits>

#include "sweep.hpp"

namespace wisdom::libtorch::kernels {
namespace {

/// Their scores stay in the cache between the two products.
constexpr std::int64_t kQueriesInBlock = 24;

/// One head, for one group of queries.
struct Head {
  Head(const DotProductAttention& whole, const AttentionMask& mask, const AttentionMask::Group& own, std::int64_t head)
      : job(whole),
        group(own),
        rows(mask.key_rows(own)),
        index(head),
        size(job.head_width),
        keys(job.keys + head / (job.heads / job.key_heads) * size) {}

  [[nodiscard]] const float* query(std::int64_t at) const {
    return job.queries + (group.first_query + at) * job.query_stride + index * size;
  }
  [[nodiscard]] const float* key(std::int64_t place) const { return keys + rows[place] * job.key_stride; }
  [[nodiscard]] const float* value(std::int64_t place) const { return key(place) + job.key_heads * size; }
  [[nodiscard]] float* output(std::int64_t at) const {
    return job.output + ((group.first_query + at) * job.heads + index) * size;
  }
  /// The keys that a query sees.
  [[nodiscard]] std::int64_t first(std::int64_t at) const { return job.window.first(group.place_of(at)); }
  [[nodiscard]] std::int64_t end(std::int64_t at) const { return job.window.end(group.place_of(at), group.keys); }

  /// From a query's scores, by the place of their key, to its shares. It returns what makes those add up to 1, and may
  /// overwrite a lane's worth after the last.
  [[nodiscard]] float softmax(float* scores, std::int64_t at) const {
    constexpr auto kLowest = std::numeric_limits<float>::lowest();
    const auto begin = first(at), stop = end(at);
    const auto* bias = job.distance_bias;
    if (bias != nullptr) bias += index * (2 * job.reach + 1) + job.reach - group.place_of(at);
    const auto scale = job.scale;
    auto most = all(kLowest);
    for (auto place = begin; place < stop; place += kLanes) {
      auto scaled = load(scores + place) * scale + (bias == nullptr ? Floats{} : load(bias + place, stop - place));
      scaled = first_lanes(scaled, stop - place, kLowest);
      store(scaled, scores + place);
      most = larger(most, scaled);
    }
    const auto top = largest(most);
    Floats total{};
    for (auto place = begin; place < stop; place += kLanes) {
      const auto shares = exp(load(scores + place) - top);
      total += shares;
      store(shares, scores + place);
    }
    return 1 / sum(total);
  }

  const DotProductAttention& job;
  const AttentionMask::Group& group;
  std::span<const std::int64_t> rows;
  std::int64_t index, size;
  const float* keys;
};

/// A step of generation reads each key once, so packing them would cost more than the products.
[[gnu::flatten]] void attend_with_one_query(const Head& head) {
  thread_local std::vector<Line> score_memory;
  auto* scores = as_values(at_least(score_memory, blocks(head.group.keys, kPanelWidth) + 1));
  const auto first = head.first(0), end = head.end(0), size = head.size;
  for (auto place = first; place < end; ++place) {
    const auto *query = head.query(0), *key = head.key(place);
    Floats total{};
    for (std::int64_t at = 0; at < size; at += kLanes) total += load(query + at, size - at) * load(key + at, size - at);
    scores[place] = sum(total);
  }
  const auto factor = head.softmax(scores, 0);
  for (std::int64_t at = 0; at < size; at += kPanelWidth) {
    Line total{};
    for (auto place = first; place < end; ++place) {
      const auto value = load_line(head.value(place) + at, size - at);
      total = {total.low + scores[place] * value.low, total.high + scores[place] * value.high};
    }
    store_line({total.low * factor, total.high * factor}, head.output(0) + at, size - at);
  }
}

/// Keys and values are packed as weights are, so that both products are sweeps.
[[gnu::flatten]] void attend_with_many_queries(const Head& head) {
  thread_local std::vector<Line> key_memory, value_memory, score_memory;
  const auto& tiles = tiles_for(Packing::fp32);
  const auto size = head.size, count = head.group.keys;
  const auto key_panels = blocks(count, kPanelWidth), value_panels = blocks(size, kPanelWidth);

  auto *keys = at_least(key_memory, key_panels * size), *values = at_least(value_memory, value_panels * count);
  for (std::int64_t first = 0; first < count; first += kPanelWidth) {
    for (auto place = first; place < std::min(count, first + kPanelWidth); ++place) {
      // A head's rows lie too far apart for the processor to foresee them.
      const auto ahead = std::min(count - 1, place + kPanelWidth);
      for (std::int64_t at = 0; at < size; at += kPanelWidth) {
        __builtin_prefetch(head.key(ahead) + at);
        __builtin_prefetch(head.value(ahead) + at);
        values[at / kPanelWidth * count + place] = load_line(head.value(place) + at, size - at);
      }
    }
    transpose_into(keys + first / kPanelWidth * size, size, count - first,
                   [&](std::int64_t place) { return head.key(first + place); });
  }

  const auto stride = key_panels + 1;
  auto* scores = at_least(score_memory, kQueriesInBlock * stride);
  std::array<float, kQueriesInBlock> factors{};
  for (std::int64_t first = 0; first < head.group.queries; first += kQueriesInBlock) {
    const auto rows = std::min(kQueriesInBlock, head.group.queries - first);
    // The keys that any query of the block sees.
    const auto begin = head.first(first), end = head.end(first + rows - 1), skipped = begin / kPanelWidth;
    sweep(
        tiles,
        {head.query(first), rows, head.job.query_stride, keys + skipped * size, blocks(end, kPanelWidth) - skipped,
         size, size},
        [&](std::int64_t row, std::int64_t panel, const Line& sums) { scores[row * stride + skipped + panel] = sums; });
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t at = 0; at < size; at += kPanelWidth) {
        __builtin_prefetch(head.query(std::min(head.group.queries - 1, first + rows + row)) + at);
        __builtin_prefetch(head.output(first + row) + at, 1);
      }
      auto* shares = as_values(scores + row * stride);
      factors[row] = head.softmax(shares, first + row);
      std::fill(shares + begin, shares + head.first(first + row), 0.F);
      std::fill(shares + head.end(first + row), shares + end, 0.F);
    }
    sweep(tiles,
          {as_values(scores) + begin, rows, stride * kPanelWidth, values + begin, value_panels, count, end - begin},
          [&](std::int64_t row, std::int64_t panel, const Line& sums) {
            store_line({sums.low * factors[row], sums.high * factors[row]},
                       head.output(first + row) + panel * kPanelWidth, size - panel * kPanelWidth);
          });
  }
}

}  // namespace

void attend(const DotProductAttention& job, const AttentionMask& mask) {
  const auto groups = mask.groups();
  // Sentences differ in length, so each thread takes a further task when it is free.
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t task = 0; task < job.heads * std::ssize(groups); ++task) {
    const Head head(job, mask, groups[task % std::ssize(groups)], task / std::ssize(groups));
    (head.group.queries == 1 ? attend_with_one_query : attend_with_many_queries)(head);
  }
}

}  // namespace wisdom::libtorch::kernels
