#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>

#include "cursor.hpp"

namespace wisdom::checkpoint {

/// Bytes in the mapped file or, if they have an `owner`, in memory.
struct Block {
  Bytes bytes;
  std::shared_ptr<const void> owner;
};

/// A zip archive in memory. Opening it reads the directory alone.
class Zip {
 public:
  struct Record {
    std::string_view name;
    std::uint16_t flags = 0;
    std::uint16_t method = 0;
    std::uint32_t crc = 0;
    std::uint64_t packed_bytes = 0;
    std::uint64_t size_bytes = 0;
    std::uint64_t header_offset = 0;
  };

  Zip(Bytes file, const fs::path& path);

  [[nodiscard]] const std::map<std::string_view, Record>& records() const { return records_; }
  /// Null if there is none.
  [[nodiscard]] const Record* find(std::string_view name) const;
  /// Leaves a stored record unread where it lies. Inflates a deflated one and checks its CRC. Once for each record.
  [[nodiscard]] Block read(const Record& record);

 private:
  Bytes file_;
  const fs::path& path_;
  std::map<std::string_view, Record> records_;
  std::uint64_t packed_bytes_read_ = 0;
};

}  // namespace wisdom::checkpoint
