#include "elements.hpp"

#include <algorithm>
#include <array>

namespace wisdom::checkpoint {
namespace {

// Low enough that a count of bits cannot overflow.
constexpr std::int64_t kMaxElements = std::int64_t{1} << 48U;

constexpr auto kElements = std::to_array<Element>({
    {"float32", "F32", "FloatStorage", 32, Dtype::f32},
    {"float16", "F16", "HalfStorage", 16, Dtype::f16},
    {"bfloat16", "BF16", "BFloat16Storage", 16, Dtype::bf16},
    {"float64", "F64", "DoubleStorage", 64, Dtype::f64},
    {"int64", "I64", "LongStorage", 64, Dtype::i64},
    {"int32", "I32", "IntStorage", 32, Dtype::i32},
    {"int16", "I16", "ShortStorage", 16, Dtype::i16},
    {"int8", "I8", "CharStorage", 8, Dtype::i8},
    {"uint8", "U8", "ByteStorage", 8, Dtype::u8},
    {"uint8", "", "UntypedStorage", 8, Dtype::u8},
    {"bool", "BOOL", "BoolStorage", 8, Dtype::boolean},
    {"uint16", "U16", "", 16},
    {"uint32", "U32", "", 32},
    {"uint64", "U64", "", 64},
    {"complex32", "", "", 32},
    {"complex64", "C64", "ComplexFloatStorage", 64},
    {"complex128", "", "ComplexDoubleStorage", 128},
    {"float8_e4m3fn", "F8_E4M3", "", 8},
    {"float8_e4m3fnuz", "F8_E4M3FNUZ", "", 8},
    {"float8_e5m2", "F8_E5M2", "", 8},
    {"float8_e5m2fnuz", "F8_E5M2FNUZ", "", 8},
    {"float8_e8m0fnu", "F8_E8M0", "", 8},
    {"float6_e2m3", "F6_E2M3", "", 6},
    {"float6_e3m2", "F6_E3M2", "", 6},
    {"float4_e2m1", "F4", "", 4},
    {"float4_e2m1fn_x2", "", "", 8},
    {"qint8", "", "QInt8Storage", 8},
    {"qint32", "", "QInt32Storage", 32},
    {"quint8", "", "QUInt8Storage", 8},
    {"quint4x2", "", "QUInt4x2Storage", 8},
    {"quint2x4", "", "QUInt2x4Storage", 8},
});

}  // namespace

const Element* find_element(std::string_view Element::* column, std::string_view name) {
  const auto found = std::ranges::find(kElements, name, column);
  return name.empty() || found == kElements.end() ? nullptr : &*found;
}

std::optional<std::uint64_t> count_elements(std::span<const std::int64_t> shape) {
  std::int64_t count = 1;
  for (const auto size : shape) {
    if (size < 0 || size > kMaxElements / count) return std::nullopt;
    count *= std::max<std::int64_t>(size, 1);
  }
  return std::ranges::find(shape, 0) == shape.end() ? count : 0;
}

}  // namespace wisdom::checkpoint
