#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

/// A value in one of a tokenizer's JSON files. It knows its place, so a wrong type is an `Error` with file and key.
class Section {
 public:
  /// An absent value.
  Section();
  Section(nlohmann::json root, fs::path file);

  /// False for a missing key and for null.
  explicit operator bool() const;
  [[nodiscard]] Section operator[](std::string_view key) const;
  /// True even if the key's value is null.
  [[nodiscard]] bool has(std::string_view key) const;

  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_object() const;
  /// As Python sees it: not null, false or an empty collection.
  [[nodiscard]] bool is_set() const;

  [[nodiscard]] bool flag_or(bool fallback) const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::int32_t id() const;
  /// Both are empty for an absent value.
  [[nodiscard]] std::vector<Section> items() const;
  [[nodiscard]] std::map<std::string, Section> members() const;

  [[nodiscard]] const fs::path& file() const;
  /// `complaint` continues a sentence that starts with this value's name.
  [[nodiscard]] Error damaged(std::string_view complaint) const;

 private:
  struct Document;

  [[nodiscard]] Section child(const nlohmann::json& value, std::string_view key) const;

  std::shared_ptr<const Document> document_;
  const nlohmann::json* value_;
  std::string name_;
};

/// A dangling link counts, so that it is reported instead of being taken for a file that the model never had.
[[nodiscard]] bool is_present(const fs::path& file);

/// An absent value if there is no such file.
[[nodiscard]] Section read_section(const fs::path& file);

}  // namespace wisdom::text
