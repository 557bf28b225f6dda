#include <algorithm>
#include <bit>

#include "models/bert.hpp"
#include "models/families.hpp"

namespace wisdom::libtorch {
namespace {

/// Sixteen buckets in each direction: one for each distance below 8, and then two for each doubling.
std::int64_t bucket_of(std::int64_t distance) {
  const auto size = std::abs(distance);
  const std::int64_t half_doublings = std::bit_width(static_cast<std::uint64_t>(size * size / 64)) - 1;
  return (distance > 0 ? 16 : 0) + (size < 8 ? size : std::min<std::int64_t>(8 + half_doublings, 15));
}

}  // namespace

std::unique_ptr<Family> make_mpnet(const ConfigFile& config) {
  config.allow("relative_attention_num_buckets", {32});
  auto family = read_roberta(config);
  family->prefix = "mpnet";
  family->vocabulary = read_dimension(config, "vocab_size", 30527);
  family->segments.reset();
  family->distance_bias = {".encoder.relative_attention_bias.weight",
                           read_dimension(config, "relative_attention_num_buckets", 32), bucket_of};
  family->layer.query = "attention.attn.q";
  family->layer.key = "attention.attn.k";
  family->layer.value = "attention.attn.v";
  family->layer.attention_out = "attention.attn.o";
  family->layer.attention_norm = "attention.LayerNorm";
  return family;
}

}  // namespace wisdom::libtorch
