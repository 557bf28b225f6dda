#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Written out, since linking a library for it would add that library's loading to every worker's startup.
namespace wisdom {

[[nodiscard]] std::string to_base64(std::span<const std::byte> bytes);
/// Throws `std::invalid_argument`.
[[nodiscard]] std::vector<std::byte> from_base64(std::string_view text);

}  // namespace wisdom
