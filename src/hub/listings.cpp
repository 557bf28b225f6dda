#include "listings.hpp"

#include <fmt/format.h>

#include "names.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::hub {
namespace {

constexpr std::size_t kMaxModulesBytes = 1'000'000;
constexpr std::size_t kMaxModules = 100;
constexpr std::size_t kMaxShards = 10'000;

Error damaged(const fs::path& path, std::string_view cause) {
  return {Fault::model_files, fmt::format("cannot use {}", path.string()), cause, "Mend it, or get a whole copy."};
}

fs::path inner_path(const std::string& name, const fs::path& listing) {
  if (!stays_inside(name)) {
    throw damaged(listing, fmt::format("it names {:.200}, which is not inside its folder", dump_json(name)));
  }
  return fs::path(name).lexically_normal();
}

bool has_text(const Json& object, std::string_view key) { return object.contains(key) && object.at(key).is_string(); }

}  // namespace

std::vector<Module> read_modules(const fs::path& path) {
  const auto entries = read_json(path, Fault::model_files, kMaxModulesBytes);
  if (!entries.is_array()) throw damaged(path, "it is not a list of modules");
  if (entries.size() > kMaxModules) throw damaged(path, fmt::format("it has more than {} modules", kMaxModules));
  std::vector<Module> modules;
  for (const auto& entry : entries) {
    if (!has_text(entry, "type") || !has_text(entry, "path")) {
      throw damaged(path, fmt::format(R"(module {} lacks a "type" or a "path")", modules.size()));
    }
    const auto type = entry.at("type").get<std::string>();
    const auto name = entry.at("path").get<std::string>();
    const auto folder = inner_path(name.empty() ? "." : name, path);
    modules.push_back({.type = type.substr(type.rfind('.') + 1), .folder = folder == "." ? fs::path() : folder});
    if (const auto file = type.substr(0, type.rfind('.'));
        is_repo_id(file) && file.find_first_of("./") == std::string::npos)
      modules.back().code = file + ".py";
  }
  return modules;
}

std::set<std::string> read_shard_names(const fs::path& path) {
  const auto index = read_json(path, Fault::model_files, kMaxConfigBytes);
  const auto map = index.find("weight_map");
  if (map == index.end() || !map->is_object() || map->empty()) {
    throw damaged(path, R"(it has no "weight_map" from tensors to files)");
  }
  std::set<std::string> names;
  for (const auto& name : *map) {
    if (!name.is_string()) throw damaged(path, R"(its "weight_map" holds something other than a file name)");
    names.insert(inner_path(name.get<std::string>(), path).string());
    if (names.size() > kMaxShards) throw damaged(path, fmt::format("it names more than {} shards", kMaxShards));
  }
  return names;
}

}  // namespace wisdom::hub
