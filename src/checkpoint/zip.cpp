#include "zip.hpp"

#include <algorithm>
#include <limits>

#define ZLIB_CONST
#include <zlib.h>

namespace wisdom::checkpoint {
namespace {

constexpr std::string_view kLocalHeader = "PK\x03\x04";
constexpr std::string_view kDirectoryEntry = "PK\x01\x02";
constexpr std::string_view kEnd = "PK\x05\x06";
constexpr std::string_view kEnd64 = "PK\x06\x06";
constexpr std::string_view kLocator64 = "PK\x06\x07";
constexpr std::size_t kEndBytes = 22;
constexpr std::size_t kLocatorBytes = 20;
constexpr std::size_t kMaxCommentBytes = 0xffff;
constexpr std::uint32_t kSaturated = 0xffffffff;
constexpr std::uint16_t kZip64Field = 1;
constexpr std::uint16_t kEncrypted = 1;
constexpr std::uint16_t kStored = 0;
constexpr std::uint16_t kDeflated = 8;
constexpr std::uint64_t kBestDeflateRatio = 1032;
constexpr std::uint64_t kMaxRecords = 1'000'000;

struct Directory {
  std::uint64_t records = 0;
  std::uint64_t offset = 0;
};

void expect(Cursor& input, std::string_view signature, const fs::path& path) {
  if (input.text(signature.size()) != signature) throw damaged(path, "its zip directory points at the wrong bytes");
}

Directory find_directory(Bytes file, const fs::path& path) {
  const auto content = as_text(file);
  const auto tail = content.size() - std::min(content.size(), kEndBytes + kMaxCommentBytes);
  const auto found = content.substr(tail).rfind(kEnd);
  if (found == std::string_view::npos || tail + found + kEndBytes > content.size()) {
    throw cut_off(path, "the directory at the end of its zip archive is missing");
  }
  const auto end = tail + found;

  const auto at = [&](std::uint64_t offset) { return Cursor(file, path, "its zip directory").skip(offset); };
  if (end < kLocatorBytes || !content.substr(end - kLocatorBytes).starts_with(kLocator64)) {
    return {at(end + 10).read<std::uint16_t>(), at(end + 16).read<std::uint32_t>()};
  }
  auto end64 = at(at(end - kLocatorBytes + 8).read<std::uint64_t>());
  expect(end64, kEnd64, path);
  return {end64.skip(28).read<std::uint64_t>(), end64.skip(8).read<std::uint64_t>()};
}

/// The zip64 field lists only the numbers that did not fit in 32 bits.
void widen(Zip::Record& record, Cursor extra, const fs::path& path) {
  while (extra.rest().size() >= 4) {
    const auto tag = extra.read<std::uint16_t>();
    Cursor field(extra.take(extra.read<std::uint16_t>()), path, "a zip64 field");
    if (tag != kZip64Field) continue;
    for (auto* number : {&record.size_bytes, &record.packed_bytes, &record.header_offset}) {
      if (*number == kSaturated) *number = field.read<std::uint64_t>();
    }
    return;
  }
}

Zip::Record read_entry(Cursor& input, const fs::path& path) {
  expect(input, kDirectoryEntry, path);
  Zip::Record record;
  record.flags = input.skip(4).read<std::uint16_t>();
  record.method = input.read<std::uint16_t>();
  record.crc = input.skip(4).read<std::uint32_t>();
  record.packed_bytes = input.read<std::uint32_t>();
  record.size_bytes = input.read<std::uint32_t>();
  const auto name_bytes = input.read<std::uint16_t>();
  const auto extra_bytes = input.read<std::uint16_t>();
  const auto comment_bytes = input.read<std::uint16_t>();
  record.header_offset = input.skip(8).read<std::uint32_t>();
  record.name = input.text(name_bytes);
  widen(record, Cursor(input.take(extra_bytes), path, "its zip directory"), path);
  input.skip(comment_bytes);
  return record;
}

/// False unless `packed` inflates to exactly the size of `target`.
bool inflate_into(Bytes packed, std::span<std::byte> target) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.next_out = reinterpret_cast<Bytef*>(target.data());
  // zlib takes at most 4 GB at a time.
  const auto step = [](std::size_t left) {
    return static_cast<uInt>(std::min<std::size_t>(left, std::numeric_limits<uInt>::max()));
  };
  int status = Z_OK;
  while (status == Z_OK) {
    stream.avail_in = step(packed.size() - stream.total_in);
    stream.avail_out = step(target.size() - stream.total_out);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  return status == Z_STREAM_END && stream.total_out == target.size();
}

Block inflate_record(const Zip::Record& record, Bytes packed, const fs::path& path) {
  if (record.size_bytes / kBestDeflateRatio <= packed.size()) {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would fill it with zeros first.
    const std::shared_ptr memory = std::make_unique_for_overwrite<std::byte[]>(record.size_bytes);
    const std::span target(memory.get(), record.size_bytes);
    if (inflate_into(packed, target) &&
        crc32_z(0, reinterpret_cast<const Bytef*>(target.data()), target.size()) == record.crc) {
      return {target, memory};
    }
  }
  throw damaged(path,
                fmt::format("its record {} does not inflate to the stated size and checksum", quote(record.name)));
}

}  // namespace

Zip::Zip(Bytes file, const fs::path& path) : file_(file), path_(path) {
  const auto directory = find_directory(file, path);
  if (directory.records > kMaxRecords) {
    throw unsupported(path, fmt::format("its zip archive is over the limit of {} records", kMaxRecords));
  }
  auto input = Cursor(file, path, "its zip directory").skip(directory.offset);
  for (std::uint64_t count = 0; count < directory.records; ++count) {
    const auto record = read_entry(input, path);
    if (!records_.emplace(record.name, record).second) {
      throw damaged(path, fmt::format("it has two records named {}", quote(record.name)));
    }
  }
}

const Zip::Record* Zip::find(std::string_view name) const {
  const auto found = records_.find(name);
  return found == records_.end() ? nullptr : &found->second;
}

Block Zip::read(const Record& record) {
  if ((record.flags & kEncrypted) != 0 || (record.method != kStored && record.method != kDeflated)) {
    throw unsupported(
        path_, fmt::format("its record {} is encrypted, or packed otherwise than by deflate", quote(record.name)),
        "Use the file as `torch.save` wrote it.");
  }
  auto input = Cursor(file_, path_, "a record of its zip archive").skip(record.header_offset);
  expect(input, kLocalHeader, path_);
  // The padding that aligns a tensor is in this header alone, not in the directory.
  const auto name_bytes = input.skip(22).read<std::uint16_t>();
  const auto extra_bytes = input.read<std::uint16_t>();
  const auto packed = input.skip(name_bytes).skip(extra_bytes).take(record.packed_bytes);
  if (record.method == kStored) return {packed};

  // Records that share their bytes would let a small file inflate without bound.
  packed_bytes_read_ += packed.size();
  if (packed_bytes_read_ > file_.size()) throw damaged(path_, "the records of its zip archive overlap");
  return inflate_record(record, packed, path_);
}

}  // namespace wisdom::checkpoint
