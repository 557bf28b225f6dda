#include "separators.hpp"

#include <algorithm>
#include <functional>
#include <map>

namespace wisdom::inputs {
namespace {

/// A header is looked for among as many.
constexpr std::size_t kSampleRows = 30;

Sample sample_of(const TextFile& file, char separator) {
  Sample sample{separator};
  std::map<std::size_t, std::size_t> widths;
  Rows rows(file, separator);
  for (std::size_t bytes = 0; sample.rows.size() < kSampleRows && bytes < kSampleBytes;) {
    auto row = rows.next();
    if (!row) break;
    if (row->cells.empty()) continue;
    for (const auto& cell : row->cells) bytes += cell.size() + 1;
    if (const auto count = ++widths[row->width]; count >= sample.agreeing) {
      sample.agreeing = count;
      sample.width = row->width;
    }
    sample.rows.push_back(std::move(*row));
  }
  return sample;
}

}  // namespace

std::vector<Sample> sniff_separators(const TextFile& file, std::string_view separators) {
  if (const auto declared = declared_separator(file)) return {sample_of(file, *declared)};
  std::vector<Sample> samples;
  samples.reserve(separators.size());
  for (const char separator : separators) samples.push_back(sample_of(file, separator));
  std::ranges::stable_sort(samples, std::greater(),
                           [](const Sample& sample) { return sample.width > 1 ? sample.agreeing : 0; });
  return samples;
}

}  // namespace wisdom::inputs
