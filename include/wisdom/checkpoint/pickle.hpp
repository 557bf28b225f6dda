#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

/// Reads Python's pickles as data. Nothing is imported or called: a call is recorded as a value like any other.
namespace wisdom::checkpoint::pickle {

inline constexpr std::size_t kMaxValues = 2'000'000;
inline constexpr std::size_t kMaxInstructions = 10'000'000;
/// Of containers that are being filled at once. Python's own recursion limit stops a writer earlier.
inline constexpr std::size_t kMaxNesting = 1'000;

enum class Kind : std::uint8_t {
  none,
  boolean,      ///< `integer` is 0 or 1.
  integer,      ///< `integer`
  big_integer,  ///< Over 64 bits: `text` holds its little-endian two's complement.
  real,         ///< `real`
  text,         ///< `text`
  bytes,        ///< `text`
  tuple,        ///< `items`
  list,         ///< `items`
  set,          ///< `items`
  dict,         ///< `items` holds each key, then its value.
  global,       ///< A class or function: `module`, and its name in `text`.
  object,       ///< What `callee(*arguments)` would make, with its `state` and the `items` that were put into it.
  persistent,   ///< Data outside the pickle, which `arguments` identifies.
};

struct Value;

struct Entry {
  const Value* key = nullptr;
  const Value* value = nullptr;
};

/// Values are shared and may form cycles, so code that walks them has to bound its own depth.
struct Value {
  Kind kind = Kind::none;
  bool keyed = false;  ///< Whether `items` holds keys and values.
  std::int64_t integer = 0;
  double real = 0;
  std::string_view text;
  std::string_view module;
  std::vector<const Value*> items;
  const Value* callee = nullptr;
  const Value* arguments = nullptr;
  const Value* state = nullptr;

  /// Those of a dict or of an object that acts as one, in the file's order.
  [[nodiscard]] std::vector<Entry> entries() const;
  /// `value[key]`, or null.
  [[nodiscard]] const Value* find(std::string_view key) const;
  /// An object's attributes, as a dict. Null if it has none, or if its class chose another kind of state.
  [[nodiscard]] const Value* attributes() const;
  /// `value.name`, or null.
  [[nodiscard]] const Value* attribute(std::string_view name) const;
};

/// Owns its values. Their texts lie in the bytes that were read, which must outlive it.
struct Pickle {
  Pickle() = default;
  Pickle(Pickle&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque's move may allocate.
  Pickle& operator=(Pickle&&) = default;

  const Value* root = nullptr;
  std::size_t size_bytes = 0;  ///< Where the next pickle of a stream starts.
  std::deque<Value> values;
};

/// Reads the pickle at the start of `bytes`, which come from `path`. Protocols 1 to 5.
[[nodiscard]] Pickle read(std::span<const std::byte> bytes, const fs::path& path);

}  // namespace wisdom::checkpoint::pickle
