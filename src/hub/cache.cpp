#include "cache.hpp"

#include <fstream>

#include <fmt/format.h>

#include "environment.hpp"
#include "memo.hpp"
#include "names.hpp"

namespace wisdom::hub {
namespace {

std::string folder_name(std::string repo) {
  if (const auto slash = repo.find('/'); slash != std::string::npos) repo.replace(slash, 1, "--");
  return "models--" + repo;
}

std::map<std::string, std::string>& opened_repos() {
  static std::map<std::string, std::string> repos;
  return repos;
}

}  // namespace

Cache::Cache(const std::string& repo) : root_(environment::cache_folder()), folder_(root_ / folder_name(repo)) {
  opened_repos().try_emplace(snapshot("").string(), repo);
}

const std::map<std::string, std::string>& Cache::opened() { return opened_repos(); }

fs::path Cache::lock(const std::string& etag) const { return root_ / ".locks" / folder_.filename() / (etag + ".lock"); }

std::optional<std::string> Cache::commit_of(const std::string& revision) const {
  if (is_commit(revision)) return revision;
  std::string commit;
  std::ifstream(folder_ / "refs" / revision) >> commit;
  if (!is_commit(commit)) return std::nullopt;
  return commit;
}

void Cache::set_commit(const std::string& revision, const std::string& commit) const {
  if (commit_of(revision) == commit) return;
  const auto ref = folder_ / "refs" / revision;
  prepare(ref);
  write_file(ref, commit);
}

std::optional<File> Cache::find(const std::string& commit, const std::string& name) const {
  File file{.name = name, .path = snapshot(commit) / name};
  std::error_code ignored;
  if (!fs::is_regular_file(file.path, ignored)) return std::nullopt;
  if (auto target = fs::read_symlink(file.path, ignored).filename().string(); is_etag(target)) {
    file.etag = std::move(target);
  }
  return file;
}

void Cache::mark_absent(const std::string& commit, const std::string& name) const {
  const auto marker = folder_ / ".no_exist" / commit / name;
  std::error_code ignored;
  fs::create_directories(marker.parent_path(), ignored);
  std::ofstream(marker).close();
}

bool Cache::marked_absent(const std::string& commit, const std::string& name) const {
  std::error_code ignored;
  return fs::is_regular_file(folder_ / ".no_exist" / commit / name, ignored);
}

void Cache::note_not_found(const std::string& commit, const std::string& name) const {
  remember("not-found" / folder_.filename() / commit / name, "404");
}

bool Cache::noted_not_found(const std::string& commit, const std::string& name) const {
  return recall("not-found" / folder_.filename() / commit / name).has_value();
}

void Cache::prepare(const fs::path& file) const {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (error) throw unwritable(file.parent_path(), error.message());
  // Backup programs skip a folder with this tag.
  if (const auto tag = root_ / "CACHEDIR.TAG"; !fs::exists(tag, error)) {
    std::ofstream(tag) << "Signature: 8a477f597d28d172789f06886806bc55\n";
  }
}

Error unwritable(const fs::path& path, std::string_view cause) {
  return {Fault::model_missing, fmt::format("cannot write {}", path.string()), cause,
          "Set HF_HUB_CACHE to a folder that can be written to, on a disk with room for the model."};
}

}  // namespace wisdom::hub
