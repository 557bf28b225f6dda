#include "download.hpp"

#include <cerrno>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "checksum.hpp"
#include "environment.hpp"
#include "names.hpp"
#include "partial_file.hpp"
#include "wisdom/core/interrupt.hpp"

namespace wisdom::hub {
namespace {

constexpr std::chrono::milliseconds kLockPause(50);

Descriptor open_to_write(const fs::path& path, mode_t mode) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, mode));
  if (!file) throw unwritable(path, errno_text());
  return file;
}

/// Zero when there is no such file.
std::uint64_t size_of(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  return error ? 0 : size;
}

/// It only spares a second download of the same bytes, so a file system without locks does without.
/// Polls, because a blocking `flock` is restarted after a signal.
Descriptor take_lock(const fs::path& path, const std::function<void()>& meanwhile) {
  auto lock = open_to_write(path, 0664);
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    meanwhile();
    sleep_for(kLockPause);
  }
  return lock;
}

/// Fills a partial file, and removes it if its content is wrong.
class Transfer {
 public:
  Transfer(Client& client, const RemoteFile& file, const fs::path& partial, const Progress& progress)
      : client_(client),
        file_(file),
        path_(partial),
        progress_(progress),
        partial_(open_to_write(partial, 0666)),
        have_(size_of(partial)),
        size_(file.size_bytes) {}

  void run() {
    // What an earlier run left may be damaged, which is no reason to fail this one.
    if (have_ > 0 && size_ && fetch_and_check()) return;
    restart();
    if (fetch_and_check()) return;
    fs::remove(path_);
    throw client_.nonsense(file_.name, fmt::format("sent content that does not have the checksum {}", file_.etag));
  }

 private:
  bool fetch_and_check() {
    fetch_rest();
    if (fdatasync(partial_.get()) != 0) throw unwritable(path_, errno_text());
    const auto has = [&](Checksum kind) { return checksum_of(path_, kind) == file_.etag; };
    return file_.etag.size() == kSha256Digits ? has(Checksum::sha256) || has(Checksum::git_blob_sha256)
                                              : has(Checksum::git_blob);
  }

  void fetch_rest() {
    const Receiver receiver{.begin = [this](const Reply& reply) { begin(reply); },
                            .append = [this](std::string_view bytes) { append(bytes); }};
    auto furthest = have_;
    int failures = 0;
    report();
    while (!size_ || have_ < *size_) {
      auto reply = client_.get(file_, have_, receiver);
      if (size_ ? have_ == *size_ : reply.status == 200 || reply.status == 206) return;
      if (reply.status == 200 || reply.status == 206) reply.breakdown = Breakdown{.cause = "the file ended early"};
      // Only new ground counts, or a server that ignores ranges and always breaks off would keep us for ever.
      failures = have_ > furthest ? 1 : failures + 1;
      furthest = std::max(furthest, have_);
      client_.back_off(reply, file_.name, failures);
    }
  }

  void begin(const Reply& reply) {
    if (reply.status == 200) {
      restart();
      if (!size_) size_ = leading_number(reply.header("content-length"));
    } else if (!reply.header("content-range").starts_with(fmt::format("bytes {}-", have_))) {
      throw client_.nonsense(file_.name, "sent another part of the file than was asked for");
    }
  }

  void append(std::string_view bytes) {
    if (size_ && bytes.size() > *size_ - have_) {
      fs::remove(path_);
      throw client_.nonsense(file_.name, fmt::format("sent more than the {} bytes it announced", *size_));
    }
    if (!write_all(partial_.get(), bytes)) throw unwritable(path_, errno_text());
    have_ += bytes.size();
    report();
  }

  void restart() {
    if (have_ > 0 && ftruncate(partial_.get(), 0) != 0) throw unwritable(path_, errno_text());
    have_ = 0;
  }

  void report() const {
    if (progress_.download) progress_.download(file_.name, std::min(have_, size_.value_or(have_)), size_.value_or(0));
  }

  Client& client_;
  const RemoteFile& file_;
  const fs::path& path_;
  const Progress& progress_;
  Descriptor partial_;
  std::uint64_t have_;
  std::optional<std::uint64_t> size_;
};

void link_to_blob(const fs::path& place, const fs::path& blob) {
  if (!fs::exists(place)) fs::remove(place);  // A link whose blob was deleted.
  std::error_code error;
  fs::create_symlink(blob.lexically_relative(place.parent_path()), place, error);
  if (!error || fs::is_regular_file(place)) return;  // Another download may have made it.
  throw Error(Fault::model_missing, fmt::format("cannot make the link {}", place.string()), error.message(),
              "Check that the folder can be written to. On a disk without links, set HF_HUB_DISABLE_SYMLINKS=1.");
}

}  // namespace

void download(Client& client, const Cache& cache, const RemoteFile& file, const Progress& progress) {
  const auto place = cache.snapshot(file.commit) / file.name;
  const auto blob = cache.blob(file.etag);
  for (const auto& path : {cache.lock(file.etag), blob, place}) cache.prepare(path);

  bool told = !progress.waiting;
  const auto lock = take_lock(cache.lock(file.etag), [&] {
    if (!std::exchange(told, true))
      progress.waiting(fmt::format("waiting for another program to download {}", file.name));
    const auto size = file.size_bytes.value_or(0);
    if (progress.download) progress.download(file.name, std::min(bytes_so_far(blob), size), size);
  });
  if (cache.find(file.commit, file.name)) return;
  try {
    const bool has_blob = fs::exists(blob) && size_of(blob) == file.size_bytes.value_or(size_of(blob));
    const bool links = !environment::symlinks_disabled();
    if (!has_blob || !links) {
      const PartialFile partial(blob);
      if (has_blob) fs::copy_file(blob, partial.path(), fs::copy_options::overwrite_existing);
      if (!has_blob) Transfer(client, file, partial.path(), progress).run();
      fs::rename(partial.path(), links ? blob : place);
    }
    if (links) link_to_blob(place, blob);
    remove_abandoned(blob);
  } catch (const fs::filesystem_error& error) {
    throw unwritable(place, error.code().message());
  }
}

}  // namespace wisdom::hub
