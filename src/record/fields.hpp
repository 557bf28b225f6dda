#pragma once

#include <concepts>
#include <optional>
#include <stdexcept>

#include <fmt/format.h>

#include "wisdom/core/integer_json.hpp"

/// A type lists its keys once, in a function that takes either a `Writer` or a `Reader`.
namespace wisdom::record {

template <class Value, class Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

struct Writer {
  Json& json;

  void required(std::string_view key, const auto& value) const { json[key] = value; }
  void optional(std::string_view key, const auto& value) const { put_if_present(json, key, value); }
  /// A type with a JSON form of its own, whose keys stand among these.
  void inlined(const auto& value) const { json.update(Json(value)); }
};

struct Reader {
  const Json& json;

  void required(std::string_view key, auto& value) const {
    if (json.is_object() && (!json.contains(key) || json[key].is_null())) {
      throw std::invalid_argument(fmt::format("\"{}\" is missing", key));
    }
    optional(key, value);
  }

  void optional(std::string_view key, auto& value) const {
    if (!json.is_object()) throw std::invalid_argument(fmt::format("{} stands for an object", json.type_name()));
    try {
      get_checked(json, key, value);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      throw std::invalid_argument(fmt::format("{}: {}", key, describe(error)));
    }
  }

  void inlined(auto& value) const { json.get_to(value); }
};

}  // namespace wisdom::record
