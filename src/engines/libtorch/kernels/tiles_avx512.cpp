#ifdef __AVX512BW__

#include <immintrin.h>

#include "tile_loop.hpp"

namespace wisdom::libtorch::kernels {
namespace {

/// 32 registers of a line each. Eight rows by three panels take 11 loads for 24 multiplies.
struct Avx512 {
  using Vector [[gnu::vector_size(64)]] = float;
  using Words [[gnu::vector_size(64)]] = std::uint32_t;

  static constexpr bool kVnni = false;
  static constexpr int most_rows(Packing /*packing*/) { return 8; }
  static constexpr int most_panels(int rows) { return rows <= 2 ? 4 : 3; }

  static Vector all(const float* word) { return _mm512_set1_ps(*word); }
  static Vector from_fp16(const std::byte* first) {
    return _mm512_maskz_cvtph_ps(0xFFFF, _mm256_load_si256(reinterpret_cast<const __m256i*>(first)));
  }
  static auto byte_products(Vector inputs, Vector weights) {
    const auto pairs = _mm512_maddubs_epi16(_mm512_castps_si512(inputs), _mm512_castps_si512(weights));
    return _mm512_madd_epi16(pairs, _mm512_set1_epi16(1));
  }
};

struct Vnni : Avx512 {
  static constexpr bool kVnni = true;
};

}  // namespace

const Tiles& avx512_tiles(Packing packing, bool vnni) {
  static constexpr Tiles kWithVnni = make_tiles<Vnni, Packing::int8>();
  return vnni && packing == Packing::int8 ? kWithVnni : tiles_of<Avx512>(packing);
}

}  // namespace wisdom::libtorch::kernels

#endif
