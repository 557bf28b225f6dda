#include "wisdom/checkpoint/checkpoint.hpp"

#include <tuple>

#include "formats.hpp"

namespace wisdom::checkpoint {
namespace {

// No format's mark and first tensor fit in less.
constexpr std::size_t kShortestFileBytes = 32;
constexpr std::string_view kZipMark = "PK\x03\x04";

std::shared_ptr<const MappedFile> map_file(const fs::path& path) {
  // Opening a pipe would wait for a writer.
  if (std::error_code ignored; fs::is_other(path, ignored)) {
    throw damaged(path, "it is a pipe or a device, which cannot be mapped", "Save the weights to a file.");
  }
  return std::make_shared<const MappedFile>(path, Fault::model_files);
}

Checkpoint read_by_content(Bytes file, const fs::path& path) {
  const auto content = as_text(file);
  refuse_lfs_pointer(path, content, Fault::model_files);
  if (is_safetensors(content)) return read_safetensors(file, path);
  if (content.starts_with(kZipMark)) return read_torch_zip(file, path);
  if (is_torch_legacy(content)) return read_torch_legacy(file, path);
  if (content.empty()) throw cut_off(path, "it is empty");
  if (content.size() < kShortestFileBytes) throw cut_off(path, "it is too short to be a checkpoint");
  throw foreign(path, content);
}

Checkpoint read_mapped(const std::shared_ptr<const MappedFile>& file, const fs::path& path) {
  auto checkpoint = read_by_content(file->bytes(), path);
  checkpoint.storage.push_back(file);
  return checkpoint;
}

Checkpoint open_shard(const fs::path& path) { return read_mapped(map_file(path), path); }

}  // namespace

bool read_saved(const fs::path& path, const UseSaved& use) {
  const auto file = map_file(path);
  const auto content = as_text(file->bytes());
  if (content.starts_with(kZipMark)) {
    read_saved_in_zip(file->bytes(), path, use);
  } else if (is_torch_legacy(content)) {
    read_saved_in_legacy(file->bytes(), path, use);
  } else {
    std::ignore = open_checkpoint(path);  // For its account of a damaged or foreign file.
    return false;
  }
  return true;
}

Checkpoint open_checkpoint(const fs::path& path) {
  const auto file = map_file(path);
  const auto content = as_text(file->bytes());
  auto checkpoint = is_json_object(content) ? read_shards(content, path, open_shard) : read_mapped(file, path);
  if (checkpoint.tensors.empty()) throw damaged(path, "it holds no tensors", kSaveStateDict);
  checkpoint.path = path;
  return checkpoint;
}

}  // namespace wisdom::checkpoint
