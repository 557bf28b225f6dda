#include <ctime>

#include <fmt/format.h>
#include <sys/stat.h>

#include "checksum.hpp"
#include "memo.hpp"
#include "names.hpp"
#include "wisdom/hub/locate.hpp"

namespace wisdom::hub {
namespace {

// File times are coarse: a file this young could change again and keep its time.
constexpr std::time_t kSettledSeconds = 2;

}  // namespace

std::string identify(const File& file) {
  if (file.etag) return *file.etag;
  struct stat status{};
  if (stat(file.path.c_str(), &status) != 0) {
    const auto cause = errno_text();
    throw Error(Fault::model_files, fmt::format("cannot read {}", file.path.string()), cause,
                "Check the path and its permissions.");
  }
  const auto key = fmt::format("digests/{}-{}", status.st_dev, status.st_ino);
  // `cp -p` over a file keeps its inode and sets its mtime at will; only the ctime is sure to move.
  const auto state = fmt::format("{} {}.{} {}.{} ", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                 status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  if (const auto memo = recall(key); memo && memo->starts_with(state) && memo->size() == state.size() + kSha256Digits) {
    return memo->substr(state.size());
  }
  const bool settled = status.st_mtim.tv_sec < std::time(nullptr) - kSettledSeconds;
  auto digest = checksum_of(file.path, Checksum::sha256);
  if (settled) remember(key, state + digest);
  return digest;
}

}  // namespace wisdom::hub
