#include "wisdom/system/worktree.hpp"

#include <fstream>
#include <ranges>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/inotify.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::system {
namespace {

/// A repository and its worktree, and so on, each ended by a NUL.
constexpr const char* kListName = "added";

Descriptor locked(const fs::path& folder, int how) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return lock && (flock(lock.get(), how) == 0 || errno != EWOULDBLOCK) ? std::move(lock) : Descriptor();
}

/// Not by `git worktree prune`, which would also forget a worktree of the user's whose disk is away.
void remove_worktrees(const fs::path& folder) {
  std::vector<std::pair<std::string, std::string>> added;
  std::ifstream list(folder / kListName);
  for (std::string repository, place; getline(list, repository, '\0') && getline(list, place, '\0');)
    added.emplace_back(repository, place);
  std::error_code ignored;
  for (const auto& [repository, place] : std::views::reverse(added)) {
    fs::remove_all(place, ignored);
    std::ignore =
        run_to_end(apart_from_git_hooks({"git", "-C", repository, "worktree", "remove", "--force", "--force", place}),
                   std::chrono::minutes(1));
  }
  fs::remove_all(folder, ignored);
}

}  // namespace

Worktree::Worktree(const Repository& repository, const std::string& commit) {
  const auto all = user_cache_folder() / "wisdom-bench" / "worktrees";
  make_folder(all);
  {
    const auto alone = locked(all, LOCK_EX);
    for (const auto& entry : fs::directory_iterator(fs::canonical(all))) {
      if (const auto abandoned = locked(entry, LOCK_EX | LOCK_NB)) remove_worktrees(entry);
    }
    auto name = (fs::canonical(all) / "XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) {
      throw Error(Fault::input, fmt::format("cannot make a worktree in {}", all.string()), errno_text(),
                  "Set XDG_CACHE_HOME to a folder that you can write to.");
    }
    folder_ = name;
    lock_ = locked(folder_, LOCK_EX);
  }
  top_ = folder_ / "tree";
  try {
    add(repository, commit, top_);
  } catch (...) {
    remove_worktrees(folder_);
    throw;
  }
}

Worktree::~Worktree() {
  try {
    remove_worktrees(folder_);
  } catch (const std::exception&) {
    return;  // The next one finds it abandoned.
  }
}

void Worktree::add(const Repository& repository, const std::string& commit, const fs::path& place) const {
  std::ofstream(folder_ / kListName, std::ios::app) << repository.top().string() << '\0' << place.string() << '\0';
  const auto added = run_limited(repository.command({"worktree", "add", "--detach", place, commit}), std::nullopt);
  if (!added.succeeded()) {
    throw Error(Fault::input, fmt::format("cannot check out {:.12} of {}", commit, repository.top().string()),
                trim(added.output), "Fetch what is missing, or make room in our cache.");
  }
  for (const auto& [path, pinned] : repository.submodules(commit)) {
    if (fs::exists(repository.top() / path / ".git")) add(Repository(repository.top() / path), pinned, place / path);
  }
}

OpenWatch::OpenWatch(const std::vector<fs::path>& files) : events_(inotify_init1(IN_CLOEXEC)) {
  for (const auto& file : files) {
    // Of a folder, such as a submodule, it would miss what lies deeper.
    std::error_code ignored;
    if (fs::is_directory(file, ignored) || inotify_add_watch(events_.get(), file.c_str(), IN_OPEN | IN_ONESHOT) < 0) {
      events_ = Descriptor();
      return;
    }
  }
}

bool OpenWatch::surely_none_opened() const {
  pollfd news{events_.get(), POLLIN};
  return events_ && poll(&news, 1, 0) == 0;
}

}  // namespace wisdom::system
