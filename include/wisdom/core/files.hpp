#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "wisdom/core/error.hpp"

namespace wisdom {

namespace fs = std::filesystem;

/// Owns a file descriptor; -1 is none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// A whole file, mapped read-only. Mapping reads nothing; the address survives a move.
class MappedFile {
 public:
  MappedFile(const fs::path& path, Fault fault);
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&&) = delete;
  ~MappedFile();

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::span<const std::byte> bytes_;
};

/// A file that is written under a temporary name, and takes its own only when it is whole.
class PendingFile {
 public:
  explicit PendingFile(fs::path target);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  /// Where the content goes until `commit`, for libraries that open the file themselves.
  [[nodiscard]] const fs::path& temporary() const { return temporary_; }
  void append(std::string_view content);
  void commit();

 private:
  [[noreturn]] void fail() const;

  fs::path target_;
  fs::path temporary_;
  Descriptor file_;
};

/// Changes the whole process's working directory, until it is destroyed.
class InDirectory {
 public:
  explicit InDirectory(const fs::path& directory);
  InDirectory(const InDirectory&) = delete;
  InDirectory& operator=(const InDirectory&) = delete;
  ~InDirectory();

 private:
  fs::path before_ = fs::current_path();
};

[[nodiscard]] Descriptor open_to_read(const fs::path& path, Fault fault);

/// Also reads pipes. Refuses a file of more than `limit_bytes`, and a Git LFS pointer.
[[nodiscard]] std::string read_file(const fs::path& path, Fault fault, std::size_t limit_bytes = 1U << 30U);

/// Throws if `content`, the start of `path`, shows that Git LFS never fetched the file.
void refuse_lfs_pointer(const fs::path& path, std::string_view content, Fault fault);

/// With the folders above it.
void make_folder(const fs::path& path);

/// Writes atomically.
void write_file(const fs::path& path, std::string_view content);

/// False, with `errno` set, unless every byte was written.
[[nodiscard]] bool write_all(int descriptor, std::string_view content);

/// `$XDG_CACHE_HOME`, else `~/.cache`.
[[nodiscard]] fs::path user_cache_folder();

/// What leads from an absolute folder to an absolute path, by their names alone. Empty if the path lies outside.
[[nodiscard]] std::optional<fs::path> path_within(const fs::path& folder, const fs::path& path);

/// Whether `name`, appended to a folder, stays inside it. It judges the name, not where links lead: in the hub's cache
/// every file is a link out of its folder.
[[nodiscard]] bool stays_inside(std::string_view name);

}  // namespace wisdom
