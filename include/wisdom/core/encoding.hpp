#pragma once

#include <string>

namespace wisdom {

struct DecodedText {
  std::string text;      ///< Without its byte-order mark.
  std::string encoding;  ///< The one that it was read in.
  bool marked = false;   ///< A byte-order mark named that encoding.
  bool whole = true;     ///< If not, `text` ends with 0xFF, which is no UTF-8, where the bytes stopped decoding.
};

/// The content of a file that people type or save, in UTF-8. A byte-order mark overrules `encoding`. UTF-8 itself is
/// neither copied nor checked: each format's reader refuses stray bytes, since it knows where its lines end.
/// Throws `Fault::input` if iconv doesn't know `encoding`.
[[nodiscard]] DecodedText decode_text(std::string bytes, const std::string& encoding = "UTF-8");

}  // namespace wisdom
