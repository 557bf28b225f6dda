#include "charsmap.hpp"

#include <cstring>

#include "refusals.hpp"
#include "unicode.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::text {
namespace {

constexpr std::uint32_t kIsValue = 1U << 31U;
constexpr std::uint32_t kHasLeaf = 1U << 8U;

std::size_t offset_of(std::uint32_t unit) { return (unit >> 10U) << ((unit & (1U << 9U)) != 0 ? 8U : 0U); }

}  // namespace

Charsmap::Charsmap(std::string_view bytes, const fs::path& file) {
  if (bytes.empty()) return;
  std::uint32_t trie_bytes = 0;
  if (bytes.size() > sizeof trie_bytes) {
    std::memcpy(&trie_bytes, bytes.data(), sizeof trie_bytes);
    bytes.remove_prefix(sizeof trie_bytes);
  }
  if (trie_bytes == 0 || trie_bytes % sizeof(std::uint32_t) != 0 || trie_bytes > bytes.size()) {
    throw damaged(file, "its precompiled_charsmap is cut off, or misstates its size");
  }
  units_.resize(trie_bytes / sizeof(std::uint32_t));
  std::memcpy(units_.data(), bytes.data(), trie_bytes);
  replacements_ = bytes.substr(trie_bytes);
  if (!is_sound()) {
    throw damaged(file, fmt::format("its precompiled_charsmap has a rule that leads to no UTF-8 text of up to {} bytes",
                                    kMaxRuleBytes));
  }
}

bool Charsmap::is_sound() const {
  if (find_invalid_utf8(replacements_)) return false;
  for (std::size_t position = 0; position < units_.size(); ++position) {
    if ((units_[position] & (kIsValue | kHasLeaf)) != kHasLeaf) continue;
    const auto leaf = position ^ offset_of(units_[position]);
    if (leaf >= units_.size()) return false;
    const auto start = units_[leaf] & ~kIsValue;
    if (start >= replacements_.size() || is_continuation(replacements_[start])) return false;
    if (std::string_view(replacements_).substr(start, kMaxRuleBytes + 1).find('\0') == std::string_view::npos) {
      return false;
    }
  }
  return true;
}

std::optional<Charsmap::Rule> Charsmap::find(std::string_view text, Choice choice) const {
  std::optional<Rule> rule;
  if (units_.empty()) return rule;
  auto position = offset_of(units_[0]);
  // A damaged trie can hold a cycle, which only the limit ends.
  for (std::size_t size = 1; size <= text.size() && size <= kMaxRuleBytes; ++size) {
    const auto byte = static_cast<unsigned char>(text[size - 1]);
    position ^= byte;
    if (byte == 0 || position >= units_.size()) break;
    const auto unit = units_[position];
    if ((unit & (kIsValue | 0xFFU)) != byte) break;
    position ^= offset_of(unit);
    if ((unit & kHasLeaf) == 0 || (size < text.size() && is_continuation(text[size]))) continue;
    rule = Rule{size, replacements_.c_str() + (units_[position] & ~kIsValue)};
    if (choice == Choice::shortest) break;
  }
  return rule;
}

}  // namespace wisdom::text
