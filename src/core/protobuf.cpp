#include "wisdom/core/protobuf.hpp"

namespace wisdom::protobuf {

std::uint64_t take_varint(std::string_view& rest) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest.front());
    rest.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  throw Malformed();
}

Field take_field(std::string_view& rest) {
  const auto key = take_varint(rest);
  const auto wire = static_cast<Wire>(key & 7U);
  if (wire == Wire::varint) return {.number = key >> 3U, .wire = wire, .value = take_varint(rest)};
  if (wire != Wire::fixed64 && wire != Wire::bytes && wire != Wire::fixed32) throw Malformed();
  const auto fixed = wire == Wire::fixed64 ? 8U : 4U;
  const auto size = wire == Wire::bytes ? take_varint(rest) : fixed;
  if (size > rest.size()) throw Malformed();
  const Field field{.number = key >> 3U, .wire = wire, .bytes = rest.substr(0, size)};
  rest.remove_prefix(size);
  return field;
}

}  // namespace wisdom::protobuf
