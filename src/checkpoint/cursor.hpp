#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include <fmt/format.h>

#include "refusal.hpp"

namespace wisdom::checkpoint {

static_assert(std::endian::native == std::endian::little, "numbers and tensors are used as they lie in the file");

using Bytes = std::span<const std::byte>;

[[nodiscard]] inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Reads forward through untrusted bytes, and throws rather than pass their end.
class Cursor {
 public:
  /// `part` is what errors call these bytes.
  Cursor(Bytes bytes, const fs::path& path, std::string_view part) : rest_(bytes), path_(&path), part_(part) {}

  [[nodiscard]] Bytes rest() const { return rest_; }

  Bytes take(std::uint64_t count) {
    if (count > rest_.size()) throw cut_off(*path_, fmt::format("{} ends early", part_));
    const auto taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  Cursor& skip(std::uint64_t count) {
    take(count);
    return *this;
  }

  /// Little-endian.
  template <class Number>
  Number read() {
    std::array<std::byte, sizeof(Number)> bytes{};
    std::memcpy(bytes.data(), take(bytes.size()).data(), bytes.size());
    return std::bit_cast<Number>(bytes);
  }

  std::string_view text(std::uint64_t count) { return as_text(take(count)); }

  /// Without its newline.
  std::string_view line() {
    const auto content = text(as_text(rest_).find('\n'));
    skip(1);
    return content;
  }

 private:
  Bytes rest_;
  const fs::path* path_;
  std::string_view part_;
};

}  // namespace wisdom::checkpoint
