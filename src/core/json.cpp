#include "wisdom/core/json.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "wisdom/core/encoding.hpp"

namespace wisdom {
namespace {

enum class Comments { refused, allowed };

std::ptrdiff_t line_at(std::string_view text, std::size_t offset) {
  return std::ranges::count(text.substr(0, offset), '\n') + 1;
}

/// The offset of a comma that nothing follows in its list or object, if that is what the parser stopped at.
std::optional<std::size_t> trailing_comma(std::string_view text, std::size_t stop) {
  if (stop == 0 || (text[stop] != '}' && text[stop] != ']')) return std::nullopt;
  const auto before = text.find_last_not_of(" \t\r\n", stop - 1);
  return before != std::string_view::npos && text[before] == ',' ? std::optional(before) : std::nullopt;
}

/// Finds what the parser lets through. It doesn't recurse, but copying and printing a value do, and of two equal keys
/// it keeps the last. Its own callback for such checks takes quadratic time.
std::optional<std::string> find_flaw(std::string_view text, Comments comments) {
  std::vector<std::set<std::string_view>> open;
  std::string_view quoted;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      const auto start = at++;
      while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
      quoted = text.substr(start, at + 1 - start);
    } else if (letter == '/') {
      const bool block = text.substr(at).starts_with("/*");
      at = std::min(block ? text.find("*/", at + 2) : text.find_first_of("\r\n", at), text.size()) + (block ? 1 : 0);
    } else if (letter == '[' || letter == '{') {
      if (open.size() == kMaxJsonDepth) return fmt::format("its JSON nests more than {} levels deep", kMaxJsonDepth);
      open.emplace_back();
    } else if ((letter == ']' || letter == '}') && !open.empty()) {
      open.pop_back();
    } else if (letter == ':' && comments == Comments::allowed && !open.empty() && !quoted.empty() &&
               !open.back().insert(quoted).second) {
      return fmt::format("line {} repeats the key {:.100}", line_at(text, at), quoted);
    }
  }
  return std::nullopt;
}

Json parse(std::string_view text, std::string_view source, Fault fault, Comments comments) {
  const auto refusal = [&](std::string_view cause) {
    return Error(fault, fmt::format("cannot read {}", source), cause, "Mend it, or get a whole copy.");
  };
  Decoded decoded;
  if (const auto encoding = marked_encoding(text); encoding && *encoding != "UTF-8") {
    decoded = to_utf8(text, *encoding);
    text = decoded.text;
    if (!decoded.whole) throw refusal(fmt::format("line {} is not {} text", line_at(text, text.size()), *encoding));
  }
  if (const auto flaw = find_flaw(text, comments)) throw refusal(*flaw);
  try {
    return Json::parse(text, nullptr, true, comments == Comments::allowed);
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    if (syntax != nullptr && syntax->byte > text.size()) {
      throw refusal(text.empty() ? "it is empty" : fmt::format("it is cut off after {} bytes of JSON", text.size()));
    }
    if (const auto comma =
            syntax != nullptr && syntax->byte > 0 ? trailing_comma(text, syntax->byte - 1) : std::nullopt) {
      throw Error(fault, fmt::format("cannot read {}", source),
                  fmt::format("line {} has a comma after the last item, which JSON forbids", line_at(text, *comma)),
                  "Remove it.");
    }
    throw refusal(fmt::format("it is not JSON in UTF-8: {:.300}", describe(error)));
  }
}

}  // namespace

Json parse_json(std::string_view text, std::string_view source, Fault fault) {
  return parse(text, source, fault, Comments::refused);
}

Json parse_typed_json(std::string_view text, std::string_view source, Fault fault) {
  return parse(text, source, fault, Comments::allowed);
}

Json read_json(const fs::path& path, Fault fault, std::size_t limit_bytes) {
  return parse_json(read_file(path, fault, limit_bytes), path.string(), fault);
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string describe(const std::exception& error) {
  const std::string_view message = error.what();
  return std::string(message.starts_with("[json.") ? message.substr(message.find("] ") + 2) : message);
}

}  // namespace wisdom
