#include "vocabulary.hpp"

#include <algorithm>
#include <bit>
#include <chrono>

#include "refusals.hpp"
#include "unicode.hpp"
#include "wisdom/core/encoding.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::text {
namespace {

// Byte by byte, so that a token hashes the same whole and in two parts.
std::uint64_t hash_of(std::string_view bytes, std::uint64_t state) {
  for (const char byte : bytes) state = mix(state, static_cast<unsigned char>(byte));
  return state;
}

// The bits below those that choose the slot.
std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 8U); }

std::size_t count_lines(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n')) + (text.empty() || text.ends_with('\n') ? 0 : 1);
}

}  // namespace

std::uint64_t hash_seed() {
  return mix(0, static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count()));
}

Vocabulary::Vocabulary(fs::path source, std::size_t capacity) : source_(std::move(source)) {
  static_assert(kMaxTokens <= kPositionMask);
  if (capacity > kMaxTokens) throw damaged(source_, fmt::format("it has over the limit of {} tokens", kMaxTokens));
  entries_.reserve(capacity);
  by_id_.reserve(capacity);
  slots_.resize(std::bit_ceil((2 * capacity) + 1));
}

void Vocabulary::add(std::string_view token, std::int32_t id) {
  if (token.size() > kMaxTokenBytes) {
    throw damaged(source_, fmt::format("token {} is over the limit of {} bytes", id, kMaxTokenBytes));
  }
  const auto hash = hash_of(token, seed_);
  auto& slot = slots_[slot_of(hash, {}, token)];
  if (slot == 0) {
    entries_.emplace_back(static_cast<std::uint32_t>(spellings_.size()), static_cast<std::uint32_t>(token.size()), id);
    spellings_ += token;
    slot = (tag_of(hash) & ~kPositionMask) | static_cast<std::uint32_t>(entries_.size());
  }
  entries_[(slot & kPositionMask) - 1].id = id;
  const auto position = static_cast<std::size_t>(id);
  if (position >= by_id_.size()) by_id_.resize(position + 1);
  by_id_[position] = slot;
  longest_bytes_ = std::max(longest_bytes_, token.size());
}

std::optional<std::int32_t> Vocabulary::find(std::string_view prefix, std::string_view rest) const {
  const auto slot = slots_[slot_of(hash_of(rest, hash_of(prefix, seed_)), prefix, rest)];
  if (slot == 0) return std::nullopt;
  return entry_of(slot).id;
}

std::string_view Vocabulary::token(std::int32_t id) const {
  const auto position = static_cast<std::size_t>(id);
  if (position >= by_id_.size() || by_id_[position] == 0) return {};
  const auto& entry = entry_of(by_id_[position]);
  return entry.id == id ? spelling(entry) : std::string_view();
}

std::string_view Vocabulary::spelling(const Entry& entry) const {
  return {spellings_.data() + entry.offset, entry.size};
}

std::size_t Vocabulary::slot_of(std::uint64_t hash, std::string_view prefix, std::string_view rest) const {
  for (auto probe = hash >> 40U;; ++probe) {
    const auto slot = probe & (slots_.size() - 1);
    if (slots_[slot] == 0) return slot;
    if ((slots_[slot] ^ tag_of(hash)) > kPositionMask) continue;
    const auto token = spelling(entry_of(slots_[slot]));
    if (token.size() == prefix.size() + rest.size() && token.ends_with(rest) && token.starts_with(prefix)) return slot;
  }
}

std::int32_t find_unknown(const Vocabulary& vocabulary, std::string_view token) {
  if (const auto id = vocabulary.find(token)) return *id;
  throw damaged(vocabulary.source(), fmt::format(R"(the vocabulary lacks the unknown token "{:.80}")", token));
}

Vocabulary read_vocab_txt(const fs::path& file) {
  const auto content = read_vocabulary_lines(file);
  Vocabulary vocabulary(file, count_lines(content));
  std::string_view rest = content;
  for (std::int32_t id = 0; !rest.empty(); ++id) vocabulary.add(trim_end(take_line(rest)), id);
  return vocabulary;
}

std::string read_vocabulary_lines(const fs::path& file) {
  auto content = read_vocabulary_file(file);
  if (content.empty()) throw damaged(file, "it is empty");
  if (const auto at = find_invalid_utf8(content)) {
    throw damaged(file, fmt::format("line {} is not UTF-8: the file has another encoding or is cut off",
                                    count_lines(std::string_view(content).substr(0, *at + 1))));
  }
  return content;
}

std::string read_vocabulary_file(const fs::path& file) {
  return decode_text(read_file(file, Fault::model_files, kMaxVocabularyBytes)).text;
}

}  // namespace wisdom::text
