#include "vocabulary.hpp"

#include <algorithm>
#include <bit>

#include "refusals.hpp"
#include "unicode.hpp"

namespace wisdom::text {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Byte by byte, so that a token hashes the same whole and in two parts.
std::uint64_t hash(std::string_view bytes, std::uint64_t state = 1) {
  for (const char byte : bytes) state = (state ^ static_cast<unsigned char>(byte)) * 0x9E3779B97F4A7C15U;
  return state;
}

std::size_t count_lines(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n')) + (text.empty() || text.ends_with('\n') ? 0 : 1);
}

}  // namespace

Vocabulary::Vocabulary(fs::path source, std::size_t capacity) : source_(std::move(source)) {
  if (capacity > kMaxTokens) throw damaged(source_, fmt::format("it has over the limit of {} tokens", kMaxTokens));
  entries_.reserve(capacity);
  by_id_.reserve(capacity);
  slots_.resize(std::bit_ceil((2 * capacity) + 1));
}

void Vocabulary::add(std::string_view token, std::int32_t id) {
  if (token.size() > kMaxTokenBytes) {
    throw damaged(source_, fmt::format("token {} is over the limit of {} bytes", id, kMaxTokenBytes));
  }
  auto& slot = slots_[slot_of({}, token)];
  if (slot == 0) {
    entries_.emplace_back(static_cast<std::uint32_t>(spellings_.size()), static_cast<std::uint32_t>(token.size()), id);
    spellings_ += token;
    slot = static_cast<std::uint32_t>(entries_.size());
  }
  entries_[slot - 1].id = id;
  const auto position = static_cast<std::size_t>(id);
  if (position >= by_id_.size()) by_id_.resize(position + 1);
  by_id_[position] = slot;
  longest_bytes_ = std::max(longest_bytes_, token.size());
}

std::optional<std::int32_t> Vocabulary::find(std::string_view prefix, std::string_view rest) const {
  const auto slot = slots_[slot_of(prefix, rest)];
  if (slot == 0) return std::nullopt;
  return entries_[slot - 1].id;
}

std::string_view Vocabulary::token(std::int32_t id) const {
  const auto position = static_cast<std::size_t>(id);
  if (position >= by_id_.size() || by_id_[position] == 0) return {};
  const auto& entry = entries_[by_id_[position] - 1];
  return entry.id == id ? spelling(entry) : std::string_view();
}

std::string_view Vocabulary::spelling(const Entry& entry) const {
  return {spellings_.data() + entry.offset, entry.size};
}

std::size_t Vocabulary::slot_of(std::string_view prefix, std::string_view rest) const {
  // A product's high bits are the well-mixed ones.
  for (auto probe = hash(rest, hash(prefix)) >> 40U;; ++probe) {
    const auto slot = probe & (slots_.size() - 1);
    if (slots_[slot] == 0) return slot;
    const auto token = spelling(entries_[slots_[slot] - 1]);
    if (token.size() == prefix.size() + rest.size() && token.ends_with(rest) && token.starts_with(prefix)) return slot;
  }
}

Vocabulary read_vocab_txt(const fs::path& file) {
  const auto content = read_vocabulary_file(file);
  std::string_view rest = content;
  if (rest.empty()) throw damaged(file, "it is empty");
  if (const auto at = find_invalid_utf8(rest)) {
    throw damaged(file, fmt::format("line {} is not UTF-8: the file has another encoding or is cut off",
                                    count_lines(rest.substr(0, *at + 1))));
  }
  Vocabulary vocabulary(file, count_lines(rest));
  for (std::int32_t id = 0; !rest.empty(); ++id) {
    const auto line = rest.substr(0, rest.find('\n'));
    vocabulary.add(trim_end(line), id);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return vocabulary;
}

std::string read_vocabulary_file(const fs::path& file) {
  auto content = read_file(file, Fault::model_files, kMaxVocabularyBytes);
  if (content.starts_with(kByteOrderMark)) content.erase(0, kByteOrderMark.size());
  return content;
}

}  // namespace wisdom::text
