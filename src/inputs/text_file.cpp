#include "text_file.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "wisdom/core/encoding.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::inputs {
namespace {

/// A pipe can be read only once, and several flags or cases may name it.
std::string read_again(const fs::path& path) {
  static std::map<fs::path, std::string> piped;
  if (std::error_code ignored; path != "-" && fs::is_regular_file(path, ignored))
    return read_file(path, Fault::input, kLargestFileBytes);
  if (!piped.contains(path)) {
    piped.emplace(path, read_file(path == "-" ? fs::path("/dev/stdin") : path, Fault::input, kLargestFileBytes));
  }
  return piped[path];
}

/// Whether a CR by itself ends a line, as in old Macs' files. Among lines that end in LF it is part of a text.
bool lines_end_in_cr(std::string_view text) {
  std::ptrdiff_t surplus = -std::ranges::count(text, '\n');
  for (auto at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1))
    surplus += text.substr(at).starts_with("\r\n") || text.substr(at).starts_with("\r\r\n") ? 0 : 1;
  return surplus > 0;
}

/// Gives every line the end "\n", and drops its byte-order mark: joining files leaves those inside.
std::string even_lines(const fs::path& path, std::string_view rest, std::size_t longest_row_bytes) {
  const bool cr_ends = lines_end_in_cr(rest);
  std::string text;
  text.reserve(rest.size() + 1);
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const auto start = rest.substr(0, longest_row_bytes + 1);
    std::string_view line(start.begin(), std::ranges::find_if(start, [&](char letter) {
                            return letter == '\n' || (cr_ends && letter == '\r');
                          }));
    const auto taken = line.size();
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (taken > longest_row_bytes) {
      throw unusable(path, fmt::format("line {} is over the limit of {}", number, format_bytes(longest_row_bytes)),
                     "Put each entry on a line of its own.");
    }
    if (number > kMostLines) {
      throw unusable(path, fmt::format("it has over the limit of {} lines", kMostLines), "Use a sample of them.");
    }
    text.append(line.substr(line.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0)) += '\n';
    rest.remove_prefix(taken);
    // Python's csv module writes the first of these on Windows.
    const std::size_t ending = rest.starts_with("\r\r\n") ? 3 : rest.starts_with("\r\n") ? 2 : 1;
    rest.remove_prefix(std::min(ending, rest.size()));
  }
  return text;
}

/// Its two lines would pass for entries.
void refuse_code_fence(const TextFile& file) {
  const auto text = trim(file.text);
  if (text.starts_with("```") && trim(text.substr(text.rfind('\n') + 1)) == "```") {
    throw unusable(file.path, "its first and last lines are a Markdown code fence", "Remove those two lines.");
  }
}

}  // namespace

TextFile read_text_file(const fs::path& path, const std::optional<std::string>& encoding,
                        std::size_t longest_row_bytes) {
  const auto bytes = read_again(path);
  refuse_packed_file(path, bytes);
  const auto decoded = decode_text(bytes, encoding.value_or("UTF-8"));
  // The limits first, since they are quicker to check.
  const auto longest_line_bytes = is_json_list(decoded.text) ? kLargestFileBytes : longest_row_bytes;
  TextFile file{path, even_lines(path, decoded.text, longest_line_bytes), longest_row_bytes};
  const auto zero = file.text.find('\0');
  if (const auto bad = std::min(zero, find_invalid_utf8(file.text).value_or(zero)); bad != std::string::npos) {
    const auto line = std::ranges::count(std::string_view(file.text).substr(0, bad), '\n') + 1;
    throw unusable(path, fmt::format("line {} is not {} text", line, decoded.encoding),
                   decoded.marked
                       ? "Its byte-order mark says that it is, which overrules --encoding. Save it again in UTF-8."
                   : zero != std::string::npos
                       ? "If it is UTF-16, add --encoding utf-16le. If it is no text, save it as text or CSV."
                       : "Name its encoding, as in --encoding cp1252 or --encoding cp949, or save it in UTF-8.");
  }
  refuse_code_fence(file);
  if (const auto stray = file.text.find('\r'); stray != std::string::npos) {
    file.warnings.push_back(fmt::format(
        "Line {} of {} has a carriage return inside it, which was kept as text, since other lines end in LF.",
        std::ranges::count(std::string_view(file.text).substr(0, stray), '\n') + 1, shown_name(path)));
  }
  if (!decoded.marked && decoded.text != bytes && bytes.find('\0') == std::string::npos && !find_invalid_utf8(bytes)) {
    file.warnings.push_back(fmt::format("{} was read as {}, as --encoding says, but looks like UTF-8.",
                                        shown_name(path), decoded.encoding));
  }
  return file;
}

bool is_json_list(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('[') || !text.ends_with(']')) return false;
  const auto inside = trim(text.substr(1));
  return inside.starts_with('"') || inside.starts_with('{') || inside.starts_with("[\"") || inside.starts_with("[{") ||
         inside == "]" || trim(take_line(text)) == "[";
}

std::string extension_of(const fs::path& path) { return lower(path.extension().string()); }

bool is_named_as_csv(const fs::path& path) {
  const auto extension = extension_of(path);
  return extension == ".csv" || extension == ".tsv" || extension == ".tab";
}

std::string shown_name(const fs::path& path) { return path == "-" ? "stdin" : path.string(); }

std::string in_quotes(std::string_view text) { return fmt::format("\"{}\"", clip(printable(text.substr(0, 400)), 40)); }

Error unusable(const fs::path& path, std::string_view cause, std::string_view advice) {
  return {Fault::input, fmt::format("cannot use {}", shown_name(path)), cause, advice};
}

void refuse_packed_file(const fs::path& path, std::string_view content) {
  constexpr std::string_view kSave = "Save it as CSV UTF-8 or as plain text, or unpack it.";
  constexpr std::string_view kUnpack = "Unpack it first.";
  constexpr auto kKinds = std::to_array<std::array<std::string_view, 3>>({
      {"PK\x03\x04", "a workbook, a document or a zip archive", kSave},
      {"\xD0\xCF\x11\xE0", "an Excel or Word file", kSave},
      {"%PDF-", "a PDF file", "Copy its text into a plain text file."},
      {"{\\rtf", "rich text", "Save it as plain text."},
      {"PAR1\x15", "a Parquet file", "Write it as CSV or JSON Lines, as pandas' to_csv does."},
      {"\x1F\x8B", "compressed by gzip", kUnpack},
      {"\x28\xB5\x2F\xFD", "compressed by zstd", kUnpack},
      {"\3757zXZ", "compressed by xz", kUnpack},
  });
  for (const auto& [start, kind, advice] : kKinds) {
    if (content.starts_with(start)) throw unusable(path, fmt::format("it is {}", kind), advice);
  }
}

}  // namespace wisdom::inputs
