#ifdef __AVX2__

#include <immintrin.h>

#include "tile_loop.hpp"

namespace wisdom::libtorch::kernels {
namespace {

/// 16 registers, of which a panel's line takes two.
struct Avx2 {
  using Vector = Floats;
  using Words [[gnu::vector_size(32)]] = std::uint32_t;

  static constexpr bool kVnni = false;
  static constexpr int most_rows(Packing packing) { return packing == Packing::int8 ? 4 : 6; }
  /// Eight sums keep two multipliers busy.
  static constexpr int most_panels(int rows) { return rows == 1 ? 4 : rows == 2 ? 2 : 1; }

  static Vector all(const float* word) { return _mm256_set1_ps(*word); }
  static Vector from_fp16(const std::byte* first) {
    return _mm256_cvtph_ps(_mm_load_si128(reinterpret_cast<const __m128i*>(first)));
  }
  static auto byte_products(Vector inputs, Vector weights) {
    const auto pairs = _mm256_maddubs_epi16(_mm256_castps_si256(inputs), _mm256_castps_si256(weights));
    return _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
  }
};

}  // namespace

const Tiles& avx2_tiles(Packing packing) { return tiles_of<Avx2>(packing); }

}  // namespace wisdom::libtorch::kernels

#endif
