#include "repository.hpp"

#include <fmt/format.h>

#include "download.hpp"
#include "environment.hpp"
#include "gguf_files.hpp"
#include "names.hpp"
#include "wisdom/graph/gguf.hpp"

namespace wisdom::hub {
namespace {

class Repository : public Source {
 public:
  Repository(const HubName& model, const Fetch& fetch)
      : model_(model),
        fetch_(fetch),
        cache_(model.repo),
        // A commit never changes, so `from_pretrained` doesn't ask about it again either.
        trusts_cache_(fetch.network != Network::revalidate || is_commit(model.revision)),
        commit_(trusts_cache_ ? cache_.commit_of(model.revision) : std::nullopt) {}

  std::optional<File> find(const std::string& name) override {
    if (trusts_cache_ && commit_) {
      if (auto file = cached(name); file || cache_.marked_absent(*commit_, name)) return file;
    }
    const auto answer = ask(name);
    if (answer.file && !cached(name)) {
      download(*client_, cache_, *answer.file, fetch_.progress);
      downloaded_ = true;
    }
    if (!answer.file && answer.commit) cache_.mark_absent(*answer.commit, name);
    if (!answer.commit) not_found_.push_back(name);
    return cached(name);
  }

  std::optional<File> find_rare(const std::string& name) override {
    const bool known =
        commit_ && (cached(name) || cache_.marked_absent(*commit_, name) || cache_.noted_not_found(*commit_, name));
    return known ? cached(name) : find(name);
  }

  Names gguf_files() override {
    if (auto listed = commit_ ? recall_gguf_files(*commit_) : std::nullopt) return *listed;
    auto [commit, names] = client().list(commit_.value_or(model_.revision), fetch_.effort);
    std::erase_if(names, [](const std::string& name) { return !name.ends_with(graph::kGgufExtension); });
    remember_gguf_files(commit, names);
    commit_ = commit;
    confirmed_ = true;
    return names;
  }

  Error lacking(const Names& names, Need need) const override {
    return exists() ? not_in_repository(model_, names, need) : no_such_model();
  }

  fs::path folder() const override {
    if (!exists()) throw no_such_model();
    return cache_.snapshot(*commit_);
  }

  Located locate(const Parts& parts) {
    auto located = collect(*this, parts);
    cache_.prepare(located.folder / "");
    // The branch moves last, so that a download that fails leaves the earlier snapshot in use.
    cache_.set_commit(model_.revision, *commit_);
    for (const auto& name : not_found_) cache_.note_not_found(*commit_, name);
    located.commit = commit_;
    located.downloaded = downloaded_;
    if (fetch_.network == Network::revalidate && client_ && client_->retried()) {
      located.warnings.emplace_back("a request to the hub had to be repeated, so resolve includes a wait");
    }
    if (client_ && client_->token_refused()) {
      located.warnings.push_back(
          fmt::format("the hub refused the token from {}, so it was left out; replace it there, or run `hf auth login`",
                      environment::token_source()));
    }
    return located;
  }

 private:
  Client& client() {
    return client_ ? *client_ : client_.emplace(model_.repo, fetch_.retry_policy, fetch_.progress.waiting);
  }

  Answer ask(const std::string& name) {
    auto answer = client().ask(commit_.value_or(model_.revision), name, downloaded_ ? Effort::full : fetch_.effort);
    if (!answer.commit) return answer;
    if (commit_ && commit_ != answer.commit) {
      throw client_->nonsense(name, fmt::format("answered for commit {}, not {}", *answer.commit, *commit_));
    }
    commit_ = answer.commit;
    confirmed_ = true;
    return answer;
  }

  std::optional<File> cached(const std::string& name) const {
    return commit_ ? cache_.find(*commit_, name) : std::nullopt;
  }

  /// A mirror's bare 404 is the same for a missing file, revision and model.
  bool exists() const {
    std::error_code ignored;
    return confirmed_ || (commit_ && fs::is_directory(cache_.snapshot(*commit_), ignored));
  }

  Error no_such_model() const {
    return {Fault::model_missing, fmt::format("cannot find the model {}", model_.repo),
            fmt::format("it is no folder here, and the hub answered 404 for its files at revision {}", model_.revision),
            "Check the name and --revision."};
  }

  const HubName& model_;
  const Fetch& fetch_;
  Cache cache_;
  bool trusts_cache_;
  std::optional<std::string> commit_;
  std::optional<Client> client_;  ///< Made at the first request, since starting libcurl takes milliseconds.
  Names not_found_;
  bool confirmed_ = false;
  bool downloaded_ = false;
};

}  // namespace

Located locate_online(const HubName& model, const Parts& parts, const Fetch& fetch) {
  return Repository(model, fetch).locate(parts);
}

}  // namespace wisdom::hub
