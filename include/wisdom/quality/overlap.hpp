#pragma once

#include <span>
#include <string>
#include <string_view>

/// BLEU and chrF of a whole corpus, as sacreBLEU gives them by default.
namespace wisdom::quality {

enum class Casing { mixed, lower };

struct Segment {
  std::string_view output, reference;
};

struct Overlap {
  double score = 0;       ///< From 0 to 100.
  std::string signature;  ///< sacreBLEU's, with the version that the tests compare with.
};

[[nodiscard]] Overlap bleu(std::span<const Segment> segments, Casing casing);
[[nodiscard]] Overlap chrf(std::span<const Segment> segments, Casing casing);

}  // namespace wisdom::quality
