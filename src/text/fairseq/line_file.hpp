#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

/// A dictionary, codes or prefixes: a text file with one entry a line.
class LineFile {
 public:
  struct Line {
    std::string_view text;  ///< Without the ASCII blanks at its end. Other white space can be part of a token.
    std::size_t number = 0;
  };

  /// `kind` and `advice` are for errors, and must outlive it.
  LineFile(fs::path path, std::string_view kind, std::string_view advice);
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;

  /// Those that aren't blank.
  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }

  [[nodiscard]] Error fault(std::string_view cause) const;
  /// `cause` goes on from the line's number and text.
  [[nodiscard]] Error fault(const Line& line, std::string_view cause) const;

 private:
  fs::path path_;
  std::string_view kind_, advice_;
  std::string content_;
  std::vector<Line> lines_;
};

}  // namespace wisdom::text
