#include "wisdom/core/suggestion.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom {
namespace {

constexpr std::size_t kMostTypos = 3;
constexpr std::size_t kShortestNamePart = 4;
constexpr std::size_t kLongestTypedName = 60;

/// Without what people vary freely: letter case, leading dashes, and _ for -.
std::string bare_name(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
  return replace_all(lower(name), "_", "-");
}

/// The letters to add, drop, change or swap with their neighbour.
std::size_t count_typos(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  auto above = row;
  for (std::size_t i = 1; i <= one.size(); ++i) {
    const auto two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= other.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

enum class Resemblance { one_typo, same_start, few_typos, part };

/// Less is nearer. Empty if they are too far apart.
std::optional<std::tuple<Resemblance, std::size_t>> name_distance(std::string_view typed, std::string_view name) {
  const auto typos = count_typos(typed, name);
  const auto allowed = std::min((typed.size() + 1) / 3, kMostTypos);
  if (typos <= std::min<std::size_t>(allowed, 1)) return {{Resemblance::one_typo, typos}};
  if (name.starts_with(typed)) return {{Resemblance::same_start, typos}};
  if (typos <= allowed) return {{Resemblance::few_typos, typos}};
  const auto is_part = [](std::string_view part, std::string_view whole) {
    return part.size() >= kShortestNamePart && whole.find(part) != std::string_view::npos;
  };
  if (is_part(typed, name) || is_part(name, typed)) return {{Resemblance::part, typos}};
  return std::nullopt;
}

}  // namespace

std::string did_you_mean(std::string_view typed, std::span<const std::string_view> names) {
  if (typed.size() > kLongestTypedName || find_invalid_utf8(typed)) return {};
  const auto bare = bare_name(typed);
  if (bare.empty()) return {};
  std::optional<std::tuple<Resemblance, std::size_t>> least;
  std::string_view nearest;
  for (const auto name : names) {
    const auto distance = name_distance(bare, bare_name(name));
    if (!distance || (least && *least <= *distance)) continue;
    least = distance;
    nearest = name;
  }
  return least ? fmt::format("Did you mean \"{}\"?", nearest) : "";
}

std::string choose_from(std::string_view typed, std::span<const std::string_view> names) {
  const auto guess = did_you_mean(typed, names);
  return fmt::format("{}{}Choose from: {}.", guess, guess.empty() ? "" : " ", fmt::join(names, ", "));
}

}  // namespace wisdom
