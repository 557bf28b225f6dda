#include "partial_file.hpp"

#include <map>
#include <random>

#include <fmt/format.h>

namespace wisdom::hub {
namespace {

constexpr std::string_view kEnding = ".incomplete";

std::multimap<std::uint64_t, fs::path> partial_files_by_size(const fs::path& blob) {
  std::multimap<std::uint64_t, fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(blob.parent_path(), error)) {
    const auto name = entry.path().filename().string();
    if (!name.starts_with(blob.filename().string() + '.') || !name.ends_with(kEnding)) continue;
    if (const auto size = entry.file_size(error); !error) files.emplace(size, entry.path());
  }
  return files;
}

}  // namespace

PartialFile::PartialFile(const fs::path& blob)
    : left_(blob.string().append(kEnding)),
      path_(fmt::format("{}.{:08x}{}", blob.string(), std::random_device()(), kEnding)) {
  const auto earlier = partial_files_by_size(blob);
  if (earlier.empty()) return;
  // A copy, since its writer may still be at work. Without one, the download merely starts again.
  std::error_code error;
  fs::copy_file(earlier.rbegin()->second, path_, error);
  fs::remove(error ? path_ : left_, error);
}

PartialFile::~PartialFile() {
  std::error_code gone;
  fs::rename(path_, left_, gone);
}

std::uint64_t bytes_so_far(const fs::path& blob) {
  const auto files = partial_files_by_size(blob);
  return files.empty() ? 0 : files.rbegin()->first;
}

void remove_abandoned(const fs::path& blob) {
  std::error_code error;
  for (const auto& [size, file] : partial_files_by_size(blob)) {
    if (fs::last_write_time(file, error) + std::chrono::hours(1) < fs::file_time_type::clock::now())
      fs::remove(file, error);
  }
}

}  // namespace wisdom::hub
