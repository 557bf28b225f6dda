#include "headers.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::inputs {
namespace {

constexpr auto kUsualNames = std::to_array<std::string_view>(
    {"answer", "candidate", "content", "document", "hypothesis", "input", "label", "passage", "premise", "prompt",
     "query", "question", "reference", "sentence", "source", "target", "text", "translation"});

bool is_label(std::string_view cell) {
  return cell.size() <= 40 && cell.find_first_of(".?!,") == std::string_view::npos;
}

bool is_word(std::string_view cell) {
  const auto space = cell.find(' ');
  if (space == std::string_view::npos) return is_label(cell);
  const auto suffix = lower(cell.substr(space + 1));
  return is_label(cell) && (suffix.size() == 1 || suffix == "id");
}

bool is_usual_name(std::string_view cell) {
  auto name = lower(cell.substr(0, cell.find_first_of(" _12")));
  if (name.ends_with('s') && name != "hypothesis") name.pop_back();
  return std::ranges::count(kUsualNames, name) > 0;
}

}  // namespace

bool has_only_words(const Row& row) { return std::ranges::all_of(row.cells, is_word); }

bool is_usual_header(const Row& row) { return has_only_words(row) && std::ranges::any_of(row.cells, is_usual_name); }

bool may_be_header(const Row& row) {
  return std::ranges::all_of(row.cells, is_label) && std::ranges::any_of(row.cells, [](std::string_view cell) {
           return is_usual_name(cell.substr(cell.rfind(' ') + 1));
         });
}

void refuse_numbered_header(const Row& row, const fs::path& path) {
  if (row.cells.size() < 2) return;
  const std::size_t first = row.cells.front().empty() ? 1 : 0;
  for (auto at = first; at < row.cells.size(); ++at) {
    if (row.cells[at] != std::to_string(at - first)) return;
  }
  throw unusable(path, fmt::format("line {} counts from 0, so it may be the header that pandas makes up", row.line),
                 "Remove it, or give the columns names. If it holds values, put a row of names above it.");
}

}  // namespace wisdom::inputs
