#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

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

  [[nodiscard]] std::string_view spelling(const Entry& entry) const;
  /// The slot that holds the token, else the free one where it belongs.
  [[nodiscard]] std::size_t slot_of(std::string_view prefix, std::string_view rest) const;

  fs::path source_;
  std::string spellings_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_, by_id_;  // Positions in `entries_`, counted from 1; 0 is none.
  std::size_t longest_bytes_ = 0;
};

/// One token a line, as the Rust library reads it: lines end at LF and lose their trailing white space.
[[nodiscard]] Vocabulary read_vocab_txt(const fs::path& file);

/// A vocabulary file's content, less any byte-order mark.
[[nodiscard]] std::string read_vocabulary_file(const fs::path& file);

}  // namespace wisdom::text
