#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "endpoint.hpp"
#include "http.hpp"
#include "wisdom/hub/locate.hpp"

namespace wisdom::hub {

/// A file that the hub has.
struct RemoteFile {
  std::string name;
  std::string commit;
  std::string etag;
  std::optional<std::uint64_t> size_bytes;  ///< Where the hub doesn't say, the download tells.
};

/// The commit and etag in it are checked, and safe as parts of a path.
struct Answer {
  std::optional<RemoteFile> file;
  std::optional<std::string> commit;  ///< Without a file, it is set only if the hub vouches that there is none.
};

/// A commit's files. The names stay inside its folder.
struct FileList {
  std::string commit;
  Names names;
};

enum class Effort {
  brief,  ///< One short try, since the cache would do.
  full,
};

/// The hub's protocol, for one model. Failures are `Fault::model_missing`.
class Client {
 public:
  Client(std::string repo, const RetryPolicy& retry_policy, Waiting waiting);

  [[nodiscard]] Answer ask(const std::string& revision, const std::string& name, Effort effort);

  [[nodiscard]] FileList list(const std::string& revision, Effort effort);

  /// One try at the file's bytes from `first_byte` on.
  [[nodiscard]] Reply get(const RemoteFile& file, std::uint64_t first_byte, const Receiver& receiver);

  /// Waits before the next try at `name`, or throws if this failure, the `failures`th in a row, is final.
  void back_off(const Reply& reply, const std::string& name, int failures);

  [[nodiscard]] bool retried() const { return retried_; }
  /// Whether the hub answered only once the token was left out.
  [[nodiscard]] bool token_refused() const { return endpoint_.token_refused; }

  /// For an answer about `name` that can't be right.
  [[nodiscard]] Error nonsense(const std::string& name, std::string_view cause) const;

 private:
  Reply follow(Call call);
  [[nodiscard]] RemoteFile read_facts(const Reply& reply, const std::string& name) const;
  [[nodiscard]] std::string cannot_get(const std::string& name) const;

  std::string repo_;
  RetryPolicy retry_policy_;
  Waiting waiting_;
  Http http_;
  Endpoint endpoint_ = read_endpoint();
  bool answered_ = false;
  bool retried_ = false;
};

}  // namespace wisdom::hub
