#pragma once

#include <functional>
#include <string_view>

#include "cursor.hpp"
#include "wisdom/checkpoint/checkpoint.hpp"
#include "wisdom/checkpoint/pickle.hpp"

namespace wisdom::checkpoint {

// Each reader returns views into `file`, which its caller keeps alive.

[[nodiscard]] bool is_safetensors(std::string_view content);
[[nodiscard]] Checkpoint read_safetensors(Bytes file, const fs::path& path);

[[nodiscard]] Checkpoint read_torch_zip(Bytes file, const fs::path& path);

[[nodiscard]] bool is_torch_legacy(std::string_view content);
[[nodiscard]] Checkpoint read_torch_legacy(Bytes file, const fs::path& path);

/// Is handed the object that `torch.save` was given, which lasts for the call.
using UseSaved = std::function<void(const pickle::Value&)>;

void read_saved_in_zip(Bytes file, const fs::path& path, const UseSaved& use);
void read_saved_in_legacy(Bytes file, const fs::path& path, const UseSaved& use);
/// False for a sound file of weights that holds no pickle.
[[nodiscard]] bool read_saved(const fs::path& path, const UseSaved& use);

using OpenShard = Checkpoint (*)(const fs::path&);

[[nodiscard]] bool is_json_object(std::string_view content);
[[nodiscard]] Checkpoint read_shards(std::string_view index, const fs::path& path, OpenShard open_shard);

}  // namespace wisdom::checkpoint
