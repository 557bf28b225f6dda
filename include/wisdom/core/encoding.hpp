#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wisdom {

/// The encoding that a byte-order mark at the start names, for `to_utf8`.
[[nodiscard]] std::optional<std::string> marked_encoding(std::string_view bytes);

struct Decoded {
  std::string text;
  bool whole = false;  ///< If not, `text` ends before the first bytes that don't decode.
};

/// A byte-order mark becomes UTF-8's. Throws `Fault::input` if iconv doesn't know `encoding`.
[[nodiscard]] Decoded to_utf8(std::string_view bytes, const std::string& encoding);

}  // namespace wisdom
