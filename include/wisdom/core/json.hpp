#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "wisdom/core/files.hpp"
#include "wisdom/core/json_fwd.hpp"
#include "wisdom/core/units.hpp"

/// In messages and records alike, a duration is a whole number of nanoseconds.
template <>
struct nlohmann::adl_serializer<wisdom::Duration> {
  static void to_json(json& value, wisdom::Duration duration);
  static void from_json(const json& value, wisdom::Duration& duration);
};

namespace wisdom {

inline constexpr int kMaxJsonDepth = 100;
/// Of a model's config or its index of shards.
inline constexpr std::size_t kMaxConfigBytes = 16'000'000;

/// `source` names the text in the error, which gives the line and column. A byte-order mark is skipped.
[[nodiscard]] Json parse_json(std::string_view text, std::string_view source, Fault fault);

/// Empty if it is none.
[[nodiscard]] std::optional<Json> as_json(std::string_view text);

/// As `parse_json`, for JSON that people type: comments are allowed, and a key that stands twice in an object is
/// refused.
[[nodiscard]] Json parse_typed_json(std::string_view text, std::string_view source, Fault fault);

[[nodiscard]] Json read_json(const fs::path& path, Fault fault, std::size_t limit_bytes = 1U << 30U);

/// Python writes NaN and Infinity, which JSON lacks. Outside of strings they become null.
[[nodiscard]] std::string with_nulls(std::string_view line);

/// A model's file of options, as Python wrote it.
[[nodiscard]] Json read_config_json(const fs::path& path);

/// Bytes that aren't UTF-8, as in a file name or a log, become U+FFFD.
[[nodiscard]] std::string dump_json(const Json& value, int indent = -1);

/// An error's message, without the library's "[json.exception…]" tag.
[[nodiscard]] std::string describe(const std::exception& error);

/// Leaves `value` as it is when the key is absent or null.
template <class T>
void get_if_present(const Json& object, std::string_view key, T& value) {
  if (const auto found = object.find(key); found != object.end() && !found->is_null()) found->get_to(value);
}

template <class T>
void get_if_present(const Json& object, std::string_view key, std::optional<T>& value) {
  if (const auto found = object.find(key); found != object.end() && !found->is_null()) value = found->get<T>();
}

/// Leaves out an empty optional, list or map.
template <class T>
void put_if_present(Json& object, std::string_view key, const T& value) {
  if (Json converted = value; !converted.empty()) object[key] = std::move(converted);
}

template <class T>
void put_if_present(Json& object, std::string_view key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

}  // namespace wisdom
