#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "line_file.hpp"
#include "vocabulary.hpp"

namespace wisdom::text {

/// fairseq's `dict.LANG.txt`.
class Dictionary {
 public:
  static constexpr std::int32_t kStart = 0, kEnd = 2, kUnknown = 3;

  explicit Dictionary(const fs::path& path);

  [[nodiscard]] std::int32_t id(std::string_view token) const { return ids_.find(token).value_or(kUnknown); }
  [[nodiscard]] std::string_view token(std::int32_t id) const;
  [[nodiscard]] std::size_t size() const { return tokens_.size(); }

 private:
  void add(std::string_view token);

  LineFile file_;
  Vocabulary ids_;
  std::vector<std::string_view> tokens_;  // An overwritten token keeps its spelling at the old id too.
};

}  // namespace wisdom::text
