#include "snapshot.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "environment.hpp"
#include "gguf_files.hpp"
#include "graphs.hpp"

namespace wisdom::hub {
namespace {

class Snapshot : public Source {
 public:
  explicit Snapshot(const HubName& model) : model_(model), cache_(model.repo) {
    const auto commit = cache_.commit_of(model.revision);
    if (std::error_code ignored; !commit || !fs::is_directory(cache_.snapshot(*commit), ignored)) {
      throw not_cached(fmt::format("revision {} of it", model.revision));
    }
    commit_ = *commit;
  }

  std::optional<File> find(const std::string& name) override {
    auto file = cache_.find(commit_, name);
    if (!file && !cache_.marked_absent(commit_, name) && !cache_.noted_not_found(commit_, name)) {
      doubts_.push_back(name);
    }
    return file;
  }

  Names gguf_files() override {
    auto listed = recall_gguf_files(commit_);
    if (!listed) doubts_.emplace_back("GGUF file");
    return listed ? *listed : gguf_files_in(folder());
  }

  Error lacking(const Names& names, Need need) const override {
    const bool unsure = std::ranges::find_first_of(names, doubts_) != names.end();
    return unsure ? not_cached(either(names)) : not_in_repository(model_, names, need);
  }

  fs::path folder() const override { return cache_.snapshot(commit_); }

  [[nodiscard]] const std::string& commit() const { return commit_; }
  [[nodiscard]] const Names& doubts() const { return doubts_; }

 private:
  Error not_cached(std::string_view part) const {
    return {Fault::model_missing, fmt::format("cannot find the model {}", model_.repo),
            fmt::format("it is no folder here, and the cache {} has no {}", cache_.root().string(), part),
            environment::offline() ? "Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE to download it."
                                   : "Run again to download it."};
  }

  const HubName& model_;
  Cache cache_;
  std::string commit_;
  Names doubts_;
};

}  // namespace

Cached locate_cached(const HubName& model, const Parts& parts) {
  Snapshot snapshot(model);
  auto located = collect(snapshot, parts);
  located.commit = snapshot.commit();
  return {.located = std::move(located), .doubts = snapshot.doubts()};
}

Error not_in_repository(const HubName& model, const Names& names, Need need) {
  if (need == Need::graph) return no_graph(model.repo, names);
  return {Fault::model_files, fmt::format("cannot use the model {}", model.repo),
          fmt::format("its revision {} has no {}", model.revision, either(names)),
          need == Need::listed ? "Choose another revision with --revision, or another model."
                               : "Choose a model that transformers saved, or download the weights and name the file."};
}

}  // namespace wisdom::hub
