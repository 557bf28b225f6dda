#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "unicode.hpp"
#include "wisdom/core/files.hpp"

namespace wisdom::text {

/// One step of a hash, whose high bits are the well-mixed ones.
[[nodiscard]] constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t value) {
  return (state ^ value) * 0x9E3779B97F4A7C15U;
}

/// Differs from run to run, so that no file can be made whose keys all collide.
[[nodiscard]] std::uint64_t hash_seed();

/// Tokens and their ids, in three flat arrays: an allocation per token would take most of the load's time.
class Vocabulary {
 public:
  /// Has room for `capacity` calls of `add`.
  Vocabulary(fs::path source, std::size_t capacity);

  /// A token that is already there moves to the new id.
  void add(std::string_view token, std::int32_t id);

  [[nodiscard]] std::optional<std::int32_t> find(std::string_view token) const { return find({}, token); }
  /// Looks up the two joined.
  [[nodiscard]] std::optional<std::int32_t> find(std::string_view prefix, std::string_view rest) const;
  /// Calls `found(size, id)` for each token that `text` starts with, the shortest first.
  void for_each_prefix(std::string_view text, auto found) const {
    auto state = seed_;
    for (std::size_t size = 1; size <= text.size() && size <= longest_bytes_; ++size) {
      state = mix(state, static_cast<unsigned char>(text[size - 1]));
      if (size < text.size() && is_continuation(text[size])) continue;
      if (const auto slot = slots_[slot_of(state, {}, text.substr(0, size))]) found(size, entry_of(slot).id);
    }
  }
  /// Empty for an id that has none.
  [[nodiscard]] std::string_view token(std::int32_t id) const;

  /// Distinct tokens: fewer than `id_limit` where some ids are unused.
  [[nodiscard]] std::size_t count() const { return entries_.size(); }
  [[nodiscard]] std::size_t id_limit() const { return by_id_.size(); }
  [[nodiscard]] std::size_t longest_bytes() const { return longest_bytes_; }
  [[nodiscard]] const fs::path& source() const { return source_; }

 private:
  struct Entry {
    std::uint32_t offset, size;
    std::int32_t id;
  };

  /// A slot's other bits are of its token's hash, so that a miss seldom has to read an entry.
  static constexpr std::uint32_t kPositionMask = (1U << 22U) - 1;

  [[nodiscard]] const Entry& entry_of(std::uint32_t slot) const { return entries_[(slot & kPositionMask) - 1]; }
  [[nodiscard]] std::string_view spelling(const Entry& entry) const;
  /// The slot that holds the token, else the free one where it belongs.
  [[nodiscard]] std::size_t slot_of(std::uint64_t hash, std::string_view prefix, std::string_view rest) const;

  fs::path source_;
  std::string spellings_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_, by_id_;  // Positions in `entries_`, counted from 1; 0 is none.
  std::size_t longest_bytes_ = 0;
  std::uint64_t seed_ = hash_seed();
};

/// Throws if the vocabulary lacks it.
[[nodiscard]] std::int32_t find_unknown(const Vocabulary& vocabulary, std::string_view token);

/// One token a line, as the Rust library reads it: lines end at LF and lose their trailing white space.
[[nodiscard]] Vocabulary read_vocab_txt(const fs::path& file);

/// A vocabulary file's content, as `decode_text` gives it.
[[nodiscard]] std::string read_vocabulary_file(const fs::path& file);
/// The same for a file of lines, which must be UTF-8 and not empty.
[[nodiscard]] std::string read_vocabulary_lines(const fs::path& file);

}  // namespace wisdom::text
