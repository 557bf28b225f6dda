#include "own_code.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "wisdom/core/json.hpp"

namespace wisdom::hub {
namespace {

constexpr std::size_t kMaxSourceBytes = 16'000'000;

void add_module(Names& names, std::string_view module) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  // "repo--module" is in another repository, from which transformers fetches it.
  if (module.empty() || !std::ranges::all_of(module, is_plain) || module.find("--") != std::string_view::npos) return;
  names.push_back(std::string(module) + ".py");
}

}  // namespace

Names mapped_code(const fs::path& config) {
  const auto json = read_json(config, Fault::model_files, kMaxConfigBytes);
  Names names;
  if (!json.contains("auto_map")) return names;
  // Each is "module.Class", alone or in a list.
  for (const auto& entry : json.at("auto_map").flatten()) {
    if (!entry.is_string()) continue;
    const auto reference = entry.get<std::string>();
    add_module(names, reference.substr(0, reference.rfind('.')));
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
