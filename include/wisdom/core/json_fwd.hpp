#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

/// For headers. The library itself, in json.hpp, takes seconds to compile.
namespace wisdom {

/// Keys are sorted, so look-ups in a large object are quick and output has one order.
using Json = nlohmann::json;

/// A value that a plain type only carries along.
struct JsonText {
  std::string text;

  bool operator==(const JsonText&) const = default;
};

void to_json(Json& json, const JsonText& value);
void from_json(const Json& json, JsonText& value);

}  // namespace wisdom
