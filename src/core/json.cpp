#include "wisdom/core/json.hpp"

#include <fmt/format.h>

namespace wisdom {
namespace {

// The parser doesn't recurse, but copying and printing a value do. Its own depth callback takes quadratic time.
bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > kMaxJsonDepth) return true;
  }
  return false;
}

}  // namespace

Json parse_json(std::string_view text, std::string_view source, Fault fault) {
  const auto refusal = [&](std::string_view cause) {
    return Error(fault, fmt::format("cannot read {}", source), cause, "Mend it, or get a whole copy.");
  };
  if (nests_too_deeply(text)) throw refusal(fmt::format("its JSON nests more than {} levels deep", kMaxJsonDepth));
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    if (syntax != nullptr && syntax->byte > text.size()) {
      throw refusal(text.empty() ? "it is empty" : fmt::format("it is cut off after {} bytes of JSON", text.size()));
    }
    throw refusal(fmt::format("it is not JSON in UTF-8: {:.300}", describe(error)));
  }
}

Json read_json(const fs::path& path, Fault fault) { return parse_json(read_file(path, fault), path.string(), fault); }

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string describe(const std::exception& error) {
  const std::string_view message = error.what();
  return std::string(message.starts_with("[json.") ? message.substr(message.find("] ") + 2) : message);
}

}  // namespace wisdom
