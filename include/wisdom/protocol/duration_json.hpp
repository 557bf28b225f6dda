#pragma once

#include "wisdom/core/json.hpp"
#include "wisdom/core/units.hpp"

/// In messages and records alike, a duration is a whole number of nanoseconds.
template <>
struct nlohmann::adl_serializer<wisdom::Duration> {
  static void to_json(json& value, wisdom::Duration duration) { value = duration.count(); }
  static void from_json(const json& value, wisdom::Duration& duration) {
    if (const auto ns = value.get<double>(); ns < 0 || ns > static_cast<double>(wisdom::kLongestDuration.count())) {
      throw std::invalid_argument(value.dump() + " is no duration in nanoseconds");
    }
    duration = wisdom::Duration(value.get<std::int64_t>());
  }
};
