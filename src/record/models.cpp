#include "wisdom/record/models.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/pattern.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"

namespace wisdom::record {

std::vector<ModelCases> by_model(const Run& run) {
  std::vector<ModelCases> models;
  std::map<std::string_view, std::size_t> places;
  std::map<std::string, int> uses;  // Of each folder's name.
  for (const auto& result : run.cases) {
    // Each contender of `tune` has files of its own, and all stand for the baseline's model.
    const auto& model = subject((run.origin.tuning ? run.cases.front() : result).settings);
    if (places.emplace(model, models.size()).second) {
      auto folder = folder_name(model);
      // `folder_name` never gives a "+".
      if (const int use = ++uses[lower(folder)]; use > 1) folder += fmt::format("+{}", use);
      models.push_back({model, folder});
    }
    models[places[model]].cases.push_back(&result);
  }
  return models;
}

std::string folder_name(std::string_view model) {
  constexpr std::size_t kLongestNameBytes = 80;
  // Of an address, neither a password nor the last word of its path would do.
  if (const auto host = find_pattern("^https?://([^[:space:]]*@)?([^/?#]+)", std::string(model)); !host.empty())
    return folder_name(host[2]);
  auto path = fs::path(without_credentials(std::string(model))).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  // Not any extension: a hub name may end in "v1.5".
  const auto extensions = {".ckpt", ".bin", ".safetensors", ".onnx", ".xml", ".pt", ".pth", ".json", ".py", ".gguf"};
  auto name = (std::ranges::count(extensions, path.extension().string()) > 0 ? path.stem() : path.filename()).string();
  name.resize(std::min(name.size(), kLongestNameBytes));
  name.resize(find_invalid_utf8(name).value_or(name.size()));
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0 && c != '.' && c != '_'; }, '-');
  name.erase(0, name.find_first_not_of(".-"));
  return name.empty() ? "model" : name;
}

}  // namespace wisdom::record
