#pragma once

#include <string_view>

#include "cursor.hpp"
#include "wisdom/checkpoint/checkpoint.hpp"

namespace wisdom::checkpoint {

// Each reader returns views into `file`, which its caller keeps alive.

[[nodiscard]] bool is_safetensors(std::string_view content);
[[nodiscard]] Checkpoint read_safetensors(Bytes file, const fs::path& path);

[[nodiscard]] Checkpoint read_torch_zip(Bytes file, const fs::path& path);

[[nodiscard]] bool is_torch_legacy(std::string_view content);
[[nodiscard]] Checkpoint read_torch_legacy(Bytes file, const fs::path& path);

using OpenShard = Checkpoint (*)(const fs::path&);

[[nodiscard]] bool is_json_object(std::string_view content);
[[nodiscard]] Checkpoint read_shards(std::string_view index, const fs::path& path, OpenShard open_shard);

}  // namespace wisdom::checkpoint
