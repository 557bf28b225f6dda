#include "wisdom/core/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom {
namespace {

Error unreadable(const fs::path& path, Fault fault, std::string_view cause,
                 std::string_view advice = "Check the path and its permissions.") {
  return {fault, fmt::format("cannot read {}", path.string()), cause, advice};
}

std::size_t size_of(const Descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? static_cast<std::size_t>(status.st_size) : 0;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor open_to_read(const fs::path& path, Fault fault) {
  // A pipe is waited for in `poll`, which an interrupt can end.
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) throw unreadable(path, fault, errno_text());
  if (fs::is_directory(path)) throw unreadable(path, fault, "it is a folder", "Name a file.");
  return file;
}

MappedFile::MappedFile(const fs::path& path, Fault fault) {
  const auto file = open_to_read(path, fault);
  const auto size = size_of(file);
  if (size == 0) return;
  const void* address = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0);
  if (address == MAP_FAILED && errno == ENOMEM) throw std::bad_alloc();
  if (address == MAP_FAILED) throw unreadable(path, fault, errno_text());
  bytes_ = {static_cast<const std::byte*>(address), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

PendingFile::PendingFile(fs::path target)
    : target_(std::move(target)),
      temporary_(target_.parent_path() / fmt::format(".{}.{}.tmp", target_.filename().string(), getpid())),
      file_(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666)) {
  if (!file_) fail();
}

PendingFile::~PendingFile() {
  if (file_) unlink(temporary_.c_str());
}

void PendingFile::append(std::string_view content) {
  if (!write_all(file_.get(), content)) fail();
}

void PendingFile::commit() {
  if (fdatasync(file_.get()) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  file_ = {};
}

void PendingFile::fail() const {
  const auto cause = errno_text();
  throw Error(Fault::input, fmt::format("cannot write {}", target_.string()), cause,
              "Check that the folder can be written to and that its disk has room.");
}

std::string read_file(const fs::path& path, Fault fault, std::size_t limit_bytes) {
  const auto file = open_to_read(path, fault);
  const auto check_size = [&](std::size_t size) {
    if (size <= limit_bytes) return;
    throw unreadable(path, fault, fmt::format("it is over the limit of {}", format_bytes(limit_bytes)),
                     "Check that this is the file you meant.");
  };
  check_size(size_of(file));
  std::string content;
  content.reserve(size_of(file));
  std::array<char, 1U << 16U> block{};
  for (;;) {
    std::array<pollfd, 2> watched{{{file.get(), POLLIN}, {interrupt_descriptor(), POLLIN}}};
    poll(watched.data(), watched.size(), -1);
    if (watched[0].revents == 0) {
      throw_if_interrupted();
      continue;
    }
    const auto count = read(file.get(), block.data(), block.size());
    if (count == 0) break;
    if (count < 0) throw unreadable(path, fault, errno_text());
    content.append(block.data(), static_cast<std::size_t>(count));
    check_size(content.size());
  }
  refuse_lfs_pointer(path, content, fault);
  return content;
}

void refuse_lfs_pointer(const fs::path& path, std::string_view content, Fault fault) {
  if (!content.starts_with("version https://git-lfs.github.com/spec/")) return;
  throw unreadable(path, fault, "it is a Git LFS pointer: the content was never fetched",
                   "Run `git lfs pull` in that repository.");
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error) return;
  throw Error(Fault::input, fmt::format("cannot make the folder {}", path.string()), error.message(),
              "Choose a place that you may write to.");
}

void write_file(const fs::path& path, std::string_view content) {
  PendingFile file(path);
  file.append(content);
  file.commit();
}

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const auto count = TEMP_FAILURE_RETRY(write(descriptor, content.data(), content.size()));
    if (count < 0) return false;
    content.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

fs::path user_cache_folder() {
  if (const char* folder = std::getenv("XDG_CACHE_HOME"); folder != nullptr && *folder != '\0') return folder;
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') return fs::path(home) / ".cache";
  if (const auto* user = getpwuid(getuid())) return fs::path(user->pw_dir) / ".cache";
  throw Error(Fault::input, "cannot find a cache folder", "this user has no home", "Set XDG_CACHE_HOME or HOME.");
}

bool stays_inside(std::string_view name) {
  constexpr std::size_t kMaxName = 1024;
  if (name.empty() || name.size() > kMaxName || name.front() == '/') return false;
  // The cache may be shared with Windows, where drives and backslashes lead out too.
  if (name.find(':') == 1) return false;
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter < ' ' || letter == '\\'; })) return false;
  return std::ranges::none_of(fs::path(name), [](const fs::path& part) { return part == ".."; });
}

InDirectory::InDirectory(const fs::path& directory) {
  std::error_code error;
  fs::current_path(directory, error);
  if (error)
    throw Error(Fault::input, fmt::format("cannot enter the directory {}", directory.string()), error.message());
}

InDirectory::~InDirectory() {
  std::error_code ignored;
  fs::current_path(before_, ignored);
}

std::optional<fs::path> path_within(const fs::path& folder, const fs::path& path) {
  auto rest = path.lexically_normal().lexically_relative(folder);
  return rest.empty() || *rest.begin() == ".." ? std::nullopt : std::optional(std::move(rest));
}

}  // namespace wisdom
