#include <algorithm>

#include "formats.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::checkpoint {
namespace {

constexpr std::string_view kGetIndex = "Use the index that was saved with these shards.";

/// The names of the tensors in each shard.
std::map<std::string, std::vector<std::string>> read_index(std::string_view text, const fs::path& path) {
  if (text.size() > kMaxConfigBytes) {
    throw damaged(path, fmt::format("it is JSON over the limit of {}", format_bytes(kMaxConfigBytes)), kGetIndex);
  }
  const auto index = parse_json(text, path.string(), Fault::model_files);
  const auto weight_map = index.find("weight_map");
  if (weight_map == index.end() || !weight_map->is_object()) {
    throw damaged(path, "it is JSON, but has no \"weight_map\" as an index of shards does",
                  "Name the model's folder or its weights.");
  }
  std::map<std::string, std::vector<std::string>> shards;
  for (const auto& [tensor, shard] : weight_map->items()) {
    if (!shard.is_string()) throw damaged(path, fmt::format("it names no shard for {}", quote(tensor)), kGetIndex);
    const auto name = shard.get<std::string>();
    if (!stays_inside(name)) {
      throw damaged(path, fmt::format("the shard {} is not inside its folder", quote(name)), kGetIndex);
    }
    shards[fs::path(name).lexically_normal().string()].push_back(tensor);
  }
  return shards;
}

}  // namespace

bool is_json_object(std::string_view content) {
  if (is_safetensors(content)) return false;
  if (content.starts_with(kUtf8Mark)) content.remove_prefix(kUtf8Mark.size());
  const auto start = content.find_first_not_of(" \t\r\n");
  return start != std::string_view::npos && content[start] == '{';
}

Checkpoint read_shards(std::string_view index, const fs::path& path, OpenShard open_shard) {
  Checkpoint whole;
  for (const auto& [name, listed] : read_index(index, path)) {
    const auto shard_path = path.parent_path() / name;
    if (std::error_code error; !fs::exists(shard_path, error)) {
      throw damaged(path, fmt::format("its shard {} is missing", quote(name)), "Put every shard beside the index.");
    }
    auto shard = open_shard(shard_path);
    for (const auto& tensor : listed) {
      auto found = shard.tensors.extract(tensor);
      if (!found)
        throw damaged(path, fmt::format("its shard {} lacks tensor {}", quote(name), quote(tensor)), kGetIndex);
      whole.tensors.insert_or_assign(tensor, std::move(found.mapped()));
    }
    // transformers also loads what a shard holds beyond the index's list.
    whole.tensors.merge(shard.tensors);
    whole.storage.insert(whole.storage.end(), shard.storage.begin(), shard.storage.end());
  }
  return whole;
}

}  // namespace wisdom::checkpoint
