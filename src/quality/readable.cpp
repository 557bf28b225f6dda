#include "wisdom/quality/readable.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::quality {
namespace {

/// Byte-level BPE spells a byte as the Latin-1 character of that number, or if that isn't visible, as one from U+0100
/// on.
std::string bytes_of(const std::string& label) {
  std::string bytes;
  for (std::size_t at = 0; at < label.size(); ++at) {
    const auto lead = static_cast<unsigned char>(label[at]);
    if (lead > 0xC5 || (lead >= 0x80 && at + 1 == label.size())) return label;
    const int code = lead < 0x80 ? lead : (lead & 0x1F) << 6 | (label[++at] & 0x3F);
    bytes += static_cast<char>(code < 0x100 ? code : code <= 0x120 ? code - 0x100 : code <= 0x142 ? code - 0xA2 : 0xAD);
  }
  return bytes;
}

}  // namespace

protocol::Output readable(const record::Case& result, const protocol::Output& output) {
  const auto* ranking = output.get<protocol::Ranking>();
  if (ranking == nullptr || result.model.info.task != "fill-mask") return output;
  auto shown = *ranking;
  const bool byte_level = std::ranges::any_of(
      shown.labels, [](const auto& label) { return label.starts_with("Ġ") || label.starts_with("Ċ"); });
  for (auto& label : shown.labels) {
    label = byte_level ? bytes_of(label) : replace_all(label, "▁", " ");
    // A token of white space alone would not be seen.
    label = trim(printable(label)).empty() ? fmt::format("\"{}\"", label) : std::string(trim(printable(label)));
  }
  return shown;
}

}  // namespace wisdom::quality
