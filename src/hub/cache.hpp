#pragma once

#include <map>
#include <optional>
#include <string>

#include "wisdom/hub/locate.hpp"

namespace wisdom::hub {

/// One model's part of the Hugging Face cache, laid out as Python's client lays it out.
/// Revisions, commits, etags and names become paths, so callers check them first.
class Cache {
 public:
  explicit Cache(const std::string& repo);

  /// The name of each model that this process has looked up, by the path that its snapshots' paths start with.
  [[nodiscard]] static const std::map<std::string, std::string>& opened();

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] fs::path snapshot(const std::string& commit) const { return folder_ / "snapshots" / commit; }
  [[nodiscard]] fs::path blob(const std::string& etag) const { return folder_ / "blobs" / etag; }
  [[nodiscard]] fs::path lock(const std::string& etag) const;

  [[nodiscard]] std::optional<std::string> commit_of(const std::string& revision) const;
  void set_commit(const std::string& revision, const std::string& commit) const;

  [[nodiscard]] std::optional<File> find(const std::string& commit, const std::string& name) const;

  /// The hub said that this commit has no such file. A cache that can't be written just doesn't learn it.
  void mark_absent(const std::string& commit, const std::string& name) const;
  [[nodiscard]] bool marked_absent(const std::string& commit, const std::string& name) const;

  /// A bare 404, as mirrors give, is no proof. It is kept among our own memos, where Python won't take it for one.
  void note_not_found(const std::string& commit, const std::string& name) const;
  [[nodiscard]] bool noted_not_found(const std::string& commit, const std::string& name) const;

  /// Makes the folders on the way to a file in the cache.
  void prepare(const fs::path& file) const;

 private:
  fs::path root_;
  fs::path folder_;
};

/// For a write to the cache that failed.
[[nodiscard]] Error unwritable(const fs::path& path, std::string_view cause);

}  // namespace wisdom::hub
