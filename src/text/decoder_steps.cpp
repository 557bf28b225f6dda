#include <charconv>
#include <optional>
#include <utility>

#include <fmt/ranges.h>

#include "parts.hpp"
#include "unicode.hpp"

// The decoders that turn tokens into other tokens, of which Llama's `Sequence` is made.
namespace wisdom::text {
namespace {

/// The byte that "<0x0A>" stands for. Rust's parser of numbers also takes "<0x+A>".
std::optional<char> byte_of_token(std::string_view token) {
  if (token.size() != 6 || !token.starts_with("<0x") || !token.ends_with('>')) return std::nullopt;
  const auto digits = token[3] == '+' ? token.substr(4, 1) : token.substr(3, 2);
  unsigned char byte = 0;
  if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end()) return std::nullopt;
  return static_cast<char>(byte);
}

/// A run of bytes with any fault becomes one U+FFFD for each byte, even for those that form characters.
void join_bytes(std::vector<std::string>& tokens) {
  std::vector<std::string> result;
  std::string bytes;
  const auto end_run = [&] {
    if (find_invalid_utf8(bytes)) {
      result.insert(result.end(), bytes.size(), "\uFFFD");
    } else if (!bytes.empty()) {
      result.push_back(bytes);
    }
    bytes.clear();
  };
  for (auto& token : tokens) {
    if (const auto byte = byte_of_token(token)) {
      bytes += *byte;
    } else {
      end_run();
      result.push_back(std::move(token));
    }
  }
  end_run();
  tokens = std::move(result);
}

}  // namespace

DecoderStep make_byte_fallback_step(const Section& /*declared*/) { return join_bytes; }

DecoderStep make_fuse_step(const Section& /*declared*/) {
  return [](std::vector<std::string>& tokens) { tokens = {fmt::format("{}", fmt::join(tokens, ""))}; };
}

DecoderStep make_replace_step(const Section& declared) {
  return [replace = make_replace(declared)](std::vector<std::string>& tokens) {
    for (auto& token : tokens) token = replace(token);
  };
}

DecoderStep make_strip_step(const Section& declared) {
  return [mark = one_character(declared["content"]), start = declared["start"].count(),
          stop = declared["stop"].count()](std::vector<std::string>& tokens) {
    for (auto& token : tokens) {
      std::string_view rest = token;
      for (auto left = start; left > 0 && rest.starts_with(mark); --left) rest.remove_prefix(mark.size());
      for (auto left = stop; left > 0 && rest.ends_with(mark); --left) rest.remove_suffix(mark.size());
      token = std::string(rest);
    }
  };
}

}  // namespace wisdom::text
