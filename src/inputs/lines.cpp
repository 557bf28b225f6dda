#include "wisdom/inputs/lines.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::inputs {

namespace {

/// A pipe can be read only once, and several cases may name it.
std::string read_again(const fs::path& path) {
  static std::map<fs::path, std::string> piped;
  if (std::error_code ignored; fs::is_regular_file(path, ignored))
    return read_file(path, Fault::input, kLargestFileBytes);
  if (!piped.contains(path)) piped.emplace(path, read_file(path, Fault::input, kLargestFileBytes));
  return piped[path];
}

Error unusable(const fs::path& path, std::string_view cause, std::string_view advice) {
  return {Fault::input, fmt::format("cannot use {}", path.string()), cause, advice};
}

/// Spreadsheets put a cell in quotation marks, and double those inside. Text with any other marks stays as it is.
std::string unquoted(std::string_view cell) {
  if (cell.size() < 3 || !cell.starts_with('"') || !cell.ends_with('"')) return std::string(cell);
  std::string text;
  for (auto rest = cell.substr(1, cell.size() - 2); !rest.empty(); rest.remove_prefix(text.back() == '"' ? 2 : 1)) {
    if (rest.starts_with('"') && !rest.starts_with("\"\"")) return std::string(cell);
    text += rest.front();
  }
  return std::string(trim(text));
}

}  // namespace

NumberedLines read_numbered_lines(const fs::path& path) {
  const auto refusal = [&](std::string_view cause, std::string_view advice) {
    return Error(Fault::input, fmt::format("cannot use {}", path.string()), cause, advice);
  };
  const auto content = read_again(path);
  NumberedLines file;
  auto& lines = file.texts;
  auto& number = file.total;
  for (std::string_view rest = content; !rest.empty();) {
    ++number;
    auto line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
    // On any line, since joining files leaves their byte-order marks inside.
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    if (find_invalid_utf8(line) || line.find('\0') != std::string_view::npos) {
      throw refusal(fmt::format("line {} is not UTF-8 text", number), "Save the file as plain text in UTF-8.");
    }
    if (line.size() > kLongestLineBytes) {
      throw refusal(fmt::format("line {} is over the limit of {}", number, format_bytes(kLongestLineBytes)),
                    "Put each entry on a line of its own.");
    }
    if (line = trim(line); line.empty()) continue;
    lines.emplace_back(line);
    file.numbers.push_back(number);
    if (lines.size() > kMostLines) {
      throw refusal(fmt::format("it has over the limit of {} lines", kMostLines), "Use a sample of them.");
    }
  }
  if (lines.empty()) throw refusal("it holds no text", "Put one entry on each line.");
  return file;
}

std::vector<std::string> read_lines(const fs::path& path) { return read_numbered_lines(path).texts; }

std::vector<std::pair<std::string, std::string>> read_pairs(const fs::path& path) {
  const auto file = read_numbered_lines(path);
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string_view line : file.texts) {
    if (const auto tabs = std::ranges::count(line, '\t'); tabs != 1) {
      const auto found = tabs == 0 ? "no tab between two texts" : fmt::format("{} columns", tabs + 1);
      throw unusable(
          path, fmt::format("line {}, \"{}\", has {}", file.numbers[pairs.size()], clip(printable(line), 40), found),
          "Put two texts on each line, with one tab between them and no other column.");
    }
    const auto tab = line.find('\t');
    pairs.emplace_back(unquoted(trim(line.substr(0, tab))), unquoted(trim(line.substr(tab + 1))));
  }
  return pairs;
}

}  // namespace wisdom::inputs
