#include "wisdom/core/digest.hpp"

#include <cstdint>

#include <fmt/format.h>

namespace wisdom {

std::string digest(std::span<const std::string> texts) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto mix = [&](unsigned char byte) { hash = (hash ^ byte) * 0x100000001b3; };
  for (const auto& text : texts) {
    for (const char letter : text) mix(static_cast<unsigned char>(letter));
    mix(0xFF);  // No UTF-8 text holds this byte.
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace wisdom
