#include "line_file.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "refusals.hpp"
#include "vocabulary.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::text {

LineFile::LineFile(fs::path path, std::string_view kind, std::string_view advice)
    : path_(std::move(path)), kind_(kind), advice_(advice), content_(read_vocabulary_file(path_)) {
  // A dictionary has a few tokens more than lines.
  constexpr std::size_t kMostLines = kMaxTokens / 2;
  const auto ends_line = [](char byte) { return byte == '\n' || byte == '\r'; };
  std::size_t number = 0;
  for (std::string_view rest = content_; !rest.empty();) {
    ++number;
    std::string_view line(rest.begin(), std::ranges::find_if(rest, ends_line));
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
    if (find_invalid_utf8(line) || line.find('\0') != std::string_view::npos) {
      throw fault(fmt::format("line {} is not UTF-8 text: the file is binary or has another encoding", number));
    }
    if (line.size() > kMaxTokenBytes) {
      throw fault(fmt::format("line {} is over the limit of {} bytes", number, kMaxTokenBytes));
    }
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!line.empty()) lines_.push_back({line, number});
    if (lines_.size() > kMostLines) throw fault(fmt::format("it has over the limit of {} lines", kMostLines));
  }
}

Error LineFile::fault(std::string_view cause) const {
  return {Fault::model_files, fmt::format("cannot load the {} {}", kind_, path_.string()), cause, advice_};
}

Error LineFile::fault(const Line& line, std::string_view cause) const {
  return fault(fmt::format("line {}, \"{}\", {}", line.number, clip(printable(line.text), 60), cause));
}

}  // namespace wisdom::text
