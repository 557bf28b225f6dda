#include "own_code.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "names.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::hub {
namespace {

constexpr std::size_t kMaxSourceBytes = 16'000'000;

void add_module(Names& names, std::string_view module) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (module.empty() || !std::ranges::all_of(module, is_plain)) return;
  names.push_back(std::string(module) + ".py");
}

}  // namespace

std::map<std::string, Names> mapped_code(const fs::path& config) {
  const auto json = read_config_json(config);
  std::map<std::string, Names> names;
  if (!json.contains("auto_map")) return names;
  // Each is "module.Class" or "repository--module.Class", alone or in a list.
  for (const auto& entry : json.at("auto_map").flatten()) {
    if (!entry.is_string()) continue;
    const auto reference = entry.get<std::string>();
    const auto dashes = reference.find("--");
    const auto repository = dashes == std::string::npos ? "" : reference.substr(0, dashes);
    const auto name = reference.substr(dashes == std::string::npos ? 0 : dashes + 2);
    if (repository.empty() || is_repo_id(repository)) add_module(names[repository], name.substr(0, name.rfind('.')));
  }
  return names;
}

Names imported_code(const fs::path& source) {
  Names names;
  std::istringstream lines(read_file(source, Fault::model_files, kMaxSourceBytes));
  for (std::string line; getline(lines, line);) {
    std::string keyword;
    std::string module;
    std::istringstream(line) >> keyword >> module;
    if ((keyword == "from" || keyword == "import") && module.starts_with('.')) add_module(names, module.substr(1));
  }
  return names;
}

}  // namespace wisdom::hub
