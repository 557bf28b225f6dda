#include "wisdom/core/pattern.hpp"

#include <memory>
#include <stdexcept>

#include <regex.h>

namespace wisdom {

std::vector<std::string> find_pattern(const char* pattern, const std::string& text) {
  regex_t compiled{};
  if (regcomp(&compiled, pattern, REG_EXTENDED) != 0) throw std::invalid_argument(pattern);
  const std::unique_ptr<regex_t, decltype(&regfree)> owner(&compiled, regfree);
  std::vector<regmatch_t> places(compiled.re_nsub + 1);
  if (regexec(&compiled, text.c_str(), places.size(), places.data(), 0) != 0) return {};
  std::vector<std::string> groups;
  groups.reserve(places.size());
  for (const auto [start, end] : places)
    groups.push_back(start < 0 ? std::string() : std::string(text.begin() + start, text.begin() + end));
  return groups;
}

}  // namespace wisdom
