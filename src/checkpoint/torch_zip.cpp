#include <algorithm>

#include "formats.hpp"
#include "state_dict.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::checkpoint {
namespace {

constexpr std::string_view kPickleName = "data.pkl";
constexpr std::uint64_t kMaxPickleBytes = 256'000'000;

/// With its slash. It is named after the file as it was first saved.
std::string top_folder(const Zip& zip, const fs::path& path) {
  for (const auto& [name, record] : zip.records()) {
    const auto folder = name.substr(0, name.find('/') + 1);
    if (name.substr(folder.size()) == kPickleName) return std::string(folder);
  }
  throw unsupported(path, "it is a zip archive, but not one that `torch.save` wrote: it has no data.pkl",
                    "If it is a packed model, unpack it and name its folder.");
}

Block read_bounded(Zip& zip, const Zip::Record& record, const fs::path& path) {
  if (std::max(record.size_bytes, record.packed_bytes) <= kMaxPickleBytes) return zip.read(record);
  throw unsupported(
      path, fmt::format("its record {} is over the limit of {}", quote(record.name), format_bytes(kMaxPickleBytes)));
}

bool is_big_endian(Zip& zip, const std::string& folder, const fs::path& path) {
  const auto* record = zip.find(folder + "byteorder");
  if (record == nullptr) return false;
  const auto block = read_bounded(zip, *record, path);
  const auto order = as_text(block.bytes);
  if (order != "little" && order != "big") throw damaged(path, "it has the unknown byte order " + quote(order));
  return order == "big";
}

Block swap_bytes(const Block& block, const Element& element) {
  const auto width = element.bytes() / (element.name.starts_with("complex") ? 2 : 1);
  const auto copy = std::make_shared<std::vector<std::byte>>(block.bytes.begin(), block.bytes.end());
  for (std::size_t at = 0; at + width <= copy->size(); at += width) {
    std::ranges::reverse(std::span(*copy).subspan(at, width));
  }
  return {*copy, copy};
}

}  // namespace

void read_saved_in_zip(Bytes file, const fs::path& path, const UseSaved& use) {
  Zip zip(file, path);
  const auto pickled = read_bounded(zip, *zip.find(top_folder(zip, path) + std::string(kPickleName)), path);
  use(*pickle::read(pickled.bytes, path).root);
}

Checkpoint read_torch_zip(Bytes file, const fs::path& path) {
  Zip zip(file, path);
  const auto folder = top_folder(zip, path);
  if (zip.find(folder + "constants.pkl") != nullptr) {
    throw unsupported(path, "it is a TorchScript archive, which holds a program and not a state dict");
  }
  const bool big_endian = is_big_endian(zip, folder, path);
  const auto pickled = read_bounded(zip, *zip.find(folder + std::string(kPickleName)), path);
  const auto saved = pickle::read(pickled.bytes, path);

  std::map<std::string_view, Block> storages;
  const auto find_storage = [&](const StorageId& id, const Element& element) {
    if (const auto found = storages.find(id.key); found != storages.end()) return found->second;
    const auto name = fmt::format("{}data/{}", folder, id.key);
    const auto* record = zip.find(name);
    if (record == nullptr) throw damaged(path, fmt::format("its record {} is missing", quote(name)));
    if (record->size_bytes != id.size_bytes()) {
      throw damaged(path, fmt::format("its record {} has {} bytes, but its pickle says {}", quote(name),
                                      record->size_bytes, id.size_bytes()));
    }
    const auto block = zip.read(*record);
    return storages[id.key] = big_endian ? swap_bytes(block, element) : block;
  };
  auto checkpoint = read_state_dict(*saved.root, find_storage, path);
  for (const auto& [key, block] : storages) {
    if (block.owner) checkpoint.storage.push_back(block.owner);
  }
  return checkpoint;
}

}  // namespace wisdom::checkpoint
