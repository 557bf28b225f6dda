#include "tiles.hpp"

#include <cstdlib>

namespace wisdom::libtorch::kernels {

#ifdef __AVX2__

namespace {

/// LibTorch's own variable holds these kernels to AVX2 too.
bool has_avx512() {
  static const bool has = [] {
    const char* asked = std::getenv("ATEN_CPU_CAPABILITY");
    return __builtin_cpu_supports("avx512bw") && (asked == nullptr || std::string_view(asked) == "avx512");
  }();
  return has;
}

/// oneDNN's variable holds them to AVX-512 as it was before VNNI.
bool has_vnni() {
  static const bool has = [] {
    const char* most = std::getenv("ONEDNN_MAX_CPU_ISA");
    return __builtin_cpu_supports("avx512vnni") && (most == nullptr || std::string_view(most) != "AVX512_CORE");
  }();
  return has;
}

}  // namespace

std::string_view instruction_set() { return !has_avx512() ? "AVX2" : has_vnni() ? "AVX-512 VNNI" : "AVX-512"; }

const Tiles& tiles_for(Packing packing) {
  return has_avx512() ? avx512_tiles(packing, has_vnni()) : avx2_tiles(packing);
}

#else

// Other processors take the plain path.
std::string_view instruction_set() { std::abort(); }
const Tiles& tiles_for(Packing /*packing*/) { std::abort(); }

#endif

}  // namespace wisdom::libtorch::kernels
