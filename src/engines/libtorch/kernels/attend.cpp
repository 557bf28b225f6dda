#include <limits>

#include "kernels.hpp"
#include "sweep.hpp"

namespace wisdom::libtorch::kernels {
namespace {

/// Their scores stay in the cache between the two products.
constexpr std::int64_t kQueriesInBlock = 24;

/// From scores to shares, of which those from `seen` up to `count` are zero. `bias` is optional.
void softmax(float* row, std::int64_t seen, std::int64_t count, float scale, const float* bias) {
  constexpr auto kLowest = std::numeric_limits<float>::lowest();
  auto most = all(kLowest);
  for (std::int64_t at = 0; at < seen; at += kLanes) {
    store(load(row + at) * scale + (bias == nullptr ? Floats{} : load(bias + at, seen - at)), row + at);
    most = larger(most, load(row + at, seen - at, kLowest));
  }
  const auto top = largest(most);
  Floats total{};
  for (std::int64_t at = 0; at < seen; at += kLanes) {
    const auto shares = exp(load(row + at, seen - at, kLowest) - top);
    total += shares;
    store(shares, row + at);
  }
  const auto factor = 1 / sum(total);
  for (std::int64_t at = 0; at < seen; at += kLanes) store(load(row + at) * factor, row + at);
  for (auto at = seen; at < count; ++at) row[at] = 0;
}

/// Keys and values are packed as weights are, so that both products are sweeps.
void attend_with_head(const DotProductAttention& job, const AttentionMask::Group& group,
                      std::span<const std::int64_t> rows, std::int64_t head) {
  thread_local std::vector<Line> key_memory, value_memory, score_memory;
  const auto size = job.head_width;
  const auto width = job.heads * size;
  const auto key_panels = blocks(group.keys, kPanelWidth);
  const auto key_at = [&](std::int64_t place) { return job.keys + rows[place] * job.key_stride + head * size; };

  auto* keys = at_least(key_memory, key_panels * size);
  for (std::int64_t first = 0; first < group.keys; first += kPanelWidth) {
    transpose_into(keys + first / kPanelWidth * size, size, group.keys - first,
                   [&](std::int64_t place) { return key_at(first + place); });
  }
  auto* values = at_least(value_memory, blocks(size, kPanelWidth) * group.keys);
  for (std::int64_t place = 0; place < group.keys; ++place) {
    for (std::int64_t at = 0; at < size; at += kPanelWidth) {
      values[at / kPanelWidth * group.keys + place] = load_line(key_at(place) + width + at, size - at);
    }
  }

  auto* scores = at_least(score_memory, kQueriesInBlock * key_panels);
  for (std::int64_t first = 0; first < group.queries; first += kQueriesInBlock) {
    const auto count = std::min(kQueriesInBlock, group.queries - first);
    const auto seen_by = [&](std::int64_t row) {
      return group.masking == Masking::causal ? first + row + 1 : group.keys;
    };
    const auto seen = seen_by(count - 1);
    const auto* queries = job.queries + (group.first_query + first) * job.query_stride + head * size;
    for (std::int64_t panel = 0; panel < blocks(seen, kPanelWidth); ++panel) {
      sweep<FloatSteps>({queries, count, job.query_stride, keys + panel * size, size},
                        [&](std::int64_t row, const Line& sums) { scores[row * key_panels + panel] = sums; });
    }
    for (std::int64_t row = 0; row < count; ++row) {
      const auto* bias = job.distance_bias;
      if (bias != nullptr) bias += head * (2 * job.reach + 1) + job.reach - (first + row);
      softmax(as_values(scores + row * key_panels), seen_by(row), seen, job.scale, bias);
    }
    auto* output = job.output + (group.first_query + first) * width + head * size;
    for (std::int64_t at = 0; at < size; at += kPanelWidth) {
      sweep<FloatSteps>(
          {as_values(scores), count, key_panels * kPanelWidth, values + at / kPanelWidth * group.keys, seen},
          [&](std::int64_t row, const Line& sums) { store_line(sums, output + row * width + at, size - at); });
    }
  }
}

}  // namespace

void attend(const DotProductAttention& job, const AttentionMask& mask) {
  const auto groups = mask.groups();
  // By head first, so that sentences of different lengths are shared evenly.
#pragma omp parallel for schedule(static)
  for (std::int64_t task = 0; task < job.heads * std::ssize(groups); ++task) {
    const auto& group = groups[task % std::ssize(groups)];
    attend_with_head(job, group, mask.key_rows(group), task / std::ssize(groups));
  }
}

}  // namespace wisdom::libtorch::kernels
