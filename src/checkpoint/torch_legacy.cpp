#include "formats.hpp"
#include "state_dict.hpp"

namespace wisdom::checkpoint {
namespace {

constexpr std::string_view kMagicNumber = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19\x2e";
constexpr std::int64_t kVersion = 1001;
constexpr std::size_t kProtocolBytes = 2;
constexpr std::size_t kFrameBytes = 9;

pickle::Pickle next_pickle(Cursor& input, const fs::path& path) {
  auto next = pickle::read(input.rest(), path);
  input.skip(next.size_bytes);
  return next;
}

pickle::Pickle saved_pickle(Cursor& input, const fs::path& path) {
  next_pickle(input, path);  // The magic number.
  if (next_pickle(input, path).root->integer != kVersion) {
    throw unsupported(path, "it has an unknown version of the legacy `torch.save` format");
  }
  next_pickle(input, path);  // The machine that wrote it, which has no bearing on the bytes.
  return next_pickle(input, path);
}

/// Also those of the optimizer, whose sizes say where the others lie.
std::map<std::string_view, StorageId> storage_ids(const pickle::Pickle& saved, const fs::path& path) {
  std::map<std::string_view, StorageId> ids;
  for (const auto& value : saved.values) {
    if (const auto id = read_storage_id(value, path)) ids.emplace(id->key, *id);
  }
  return ids;
}

/// Each storage is its count of elements, then the elements, in the order of `keys`.
std::map<std::string_view, Bytes> locate_storages(Bytes data, const pickle::Value& keys,
                                                  const std::map<std::string_view, StorageId>& ids,
                                                  const fs::path& path) {
  Cursor input(data, path, "the data of its tensors");
  std::map<std::string_view, Bytes> storages;
  std::vector<std::pair<Bytes, std::uint64_t>> counts;
  for (const auto* key : keys.items) {
    const auto id = ids.find(key->text);
    if (id == ids.end())
      throw damaged(path, fmt::format("it lists the storage {}, which nothing uses", quote(key->text)));
    counts.emplace_back(input.take(sizeof(std::uint64_t)), id->second.count);
    storages[key->text] = input.take(id->second.size_bytes());
  }
  // The counts lie among the tensors' pages, so they stay unread where the file's size already bears the pickle out.
  if (input.rest().empty()) return storages;
  for (const auto& [stored, expected] : counts) {
    if (Cursor(stored, path, "a count").read<std::uint64_t>() != expected) {
      throw damaged(path, "a storage has another size than its pickle says");
    }
  }
  return storages;
}

}  // namespace

bool is_torch_legacy(std::string_view content) {
  if (content.size() < kProtocolBytes + kFrameBytes || !content.starts_with('\x80')) return false;
  const bool framed = content[kProtocolBytes] == '\x95';
  return content.substr(kProtocolBytes + (framed ? kFrameBytes : 0)).starts_with(kMagicNumber);
}

void read_saved_in_legacy(Bytes file, const fs::path& path, const UseSaved& use) {
  Cursor input(file, path, "its pickle");
  use(*saved_pickle(input, path).root);
}

Checkpoint read_torch_legacy(Bytes file, const fs::path& path) {
  Cursor input(file, path, "its pickle");
  const auto saved = saved_pickle(input, path);
  const auto keys = next_pickle(input, path);
  const auto storages = locate_storages(input.rest(), *keys.root, storage_ids(saved, path), path);

  const auto find_storage = [&](const StorageId& id, const Element& /*element*/) {
    const auto found = storages.find(id.key);
    if (found == storages.end()) throw damaged(path, fmt::format("its storage {} is missing", quote(id.key)));
    return Block{found->second};
  };
  return read_state_dict(*saved.root, find_storage, path);
}

}  // namespace wisdom::checkpoint
