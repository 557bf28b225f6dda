#include "command.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace wisdom::cli {

Exit worse(Exit one, Exit other) {
  constexpr std::array kWorstFirst{Exit::interrupted, Exit::nothing_ran,  Exit::regression, Exit::not_comparable,
                                   Exit::case_failed, Exit::inconclusive, Exit::ok};
  return *std::ranges::find_if(kWorstFirst, [&](Exit code) { return code == one || code == other; });
}

std::vector<std::string> Arguments::all(std::string_view flag) const {
  const auto found = values.find(flag);
  return found == values.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::one(std::string_view flag) const {
  return has(flag) ? std::optional(all(flag).back()) : std::nullopt;
}

std::vector<std::string> split_at_commas(const std::string& list) {
  std::vector<std::string> parts;
  std::istringstream stream(list + ',');
  for (std::string part; getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

}  // namespace wisdom::cli
