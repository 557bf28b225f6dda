#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"

/// The JSON library casts any number to any type of integer: 4294967297 reads as 1, and 1e30 is undefined.
namespace wisdom {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

template <Integer T>
void check_integer(const Json& value) {
  using Limits = std::numeric_limits<T>;
  if (value.is_number_unsigned()) {
    if (std::in_range<T>(value.get<std::uint64_t>())) return;
  } else if (value.is_number_integer()) {
    if (std::in_range<T>(value.get<std::int64_t>())) return;
  } else if (value.is_number_float()) {
    const auto real = value.get<double>();
    if (real == std::trunc(real) && real >= static_cast<double>(Limits::min()) && real < std::exp2(Limits::digits))
      return;
  }
  throw std::invalid_argument(
      fmt::format("{:.40} is no whole number from {} to {}", dump_json(value), Limits::min(), Limits::max()));
}

/// As `get_if_present`, but throws `std::invalid_argument` for a value that an integer, or an optional or a list of
/// them, cannot hold.
template <class T>
void get_checked(const Json& object, std::string_view key, T& value) {
  if (const auto found = object.find(key); found != object.end() && !found->is_null()) {
    if constexpr (Integer<T>) {
      check_integer<T>(*found);
    } else if constexpr (requires { requires Integer<typename T::value_type>; }) {
      // A single number is a range of itself.
      for (const auto& item : *found) check_integer<typename T::value_type>(item);
    }
  }
  get_if_present(object, key, value);
}

}  // namespace wisdom
