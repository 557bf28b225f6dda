#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string_view>

/// The wire format of Protocol Buffers. Its library would load every weight of a graph, and slow the front end's start.
namespace wisdom::protobuf {

/// For bytes that are no message, or are cut off. Whoever catches it knows the file.
struct Malformed : std::exception {};

enum class Wire { varint = 0, fixed64 = 1, bytes = 2, fixed32 = 5 };

struct Field {
  [[nodiscard]] bool is(std::uint64_t wanted_number, Wire wanted_wire) const {
    return number == wanted_number && wire == wanted_wire;
  }

  std::uint64_t number = 0;
  Wire wire = Wire::varint;
  std::optional<std::uint64_t> value;  ///< Of a varint.
  std::string_view bytes;              ///< Of any other, within the message.
};

/// These take their result off the start of `rest`.
std::uint64_t take_varint(std::string_view& rest);
Field take_field(std::string_view& rest);

}  // namespace wisdom::protobuf
