#include "local.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "gguf_files.hpp"
#include "graphs.hpp"
#include "names.hpp"
#include "source.hpp"

namespace wisdom::hub {
namespace {

bool looks_like_weights(const fs::path& name) {
  constexpr std::array kExtensions = {".ckpt", ".bin", ".safetensors", ".onnx", ".h5", ".pt", ".pth", ".xml", ".gguf"};
  return std::ranges::count(kExtensions, name.extension().string()) > 0;
}

class Folder : public Source {
 public:
  Folder(const fs::path& path, std::optional<std::string> weights_name)
      : path_(absolute_folder(path)), weights_name_(std::move(weights_name)) {}

  std::optional<File> find(const std::string& name) override {
    const auto path = path_ / name;
    std::error_code error;
    if (fs::is_regular_file(path, error)) return File{.name = name, .path = path};
    // What is there but can't be read is not absent: going on without it could change the answers.
    std::error_code ignored;
    const auto type = fs::symlink_status(path, ignored).type();
    if (type == fs::file_type::not_found) return std::nullopt;
    const auto what = fmt::format("cannot read {}", path.string());
    if (error && type == fs::file_type::symlink) {
      throw Error(Fault::model_files, what, "it is a link that leads nowhere", "Copy the model again, with `cp -rL`.");
    }
    throw Error(Fault::model_files, what, error ? error.message() : "it is not a regular file",
                "Check the path and its permissions.");
  }

  Names gguf_files() override { return gguf_files_in(path_); }

  Error lacking(const Names& names, Need need) const override {
    if (need == Need::graph) return no_graph(path_.string(), names);
    const auto what = fmt::format("cannot use the model {}", (weights_name_ ? path_ / *weights_name_ : path_).string());
    const auto cause = fmt::format("{} has no {}", path_.string(), either(names));
    if (need == Need::listed) return {Fault::model_files, what, cause, "Get a whole copy of the model."};
    if (weights_name_) {
      return {Fault::model_files, what, cause,
              fmt::format("Name the folder or hub model that has its config and tokenizer with --base-model{}.",
                          weights_name_->ends_with(".pt") ? ", or a fairseq model's dictionaries with --data" : "")};
    }
    const auto held = weights_held();
    if (held.empty()) return {Fault::model_files, what, cause, "Name a folder that `save_pretrained` wrote."};
    return {Fault::model_files, what, cause,
            fmt::format("Name the file that holds the weights ({}) with --model{}.", either(held),
                        need == Need::config ? ", and the model that has its config with --base-model" : "")};
  }

  fs::path folder() const override { return path_; }

 private:
  Names weights_held() const {
    Names names;
    for (const auto& entry : fs::directory_iterator(path_, fs::directory_options::skip_permission_denied)) {
      if (looks_like_weights(entry.path())) names.push_back(entry.path().filename().string());
    }
    std::ranges::sort(names);
    return some(std::move(names));
  }

  fs::path path_;
  std::optional<std::string> weights_name_;
};

}  // namespace

fs::path absolute_folder(const fs::path& folder) {
  const auto written = fs::absolute(folder / ".");
  const auto tidy = written.lexically_normal().parent_path();
  // After a link, ".." leads elsewhere than its spelling says.
  std::error_code ignored;
  return fs::equivalent(written, tidy, ignored) ? tidy : fs::canonical(written);
}

bool is_local(const std::string& model) {
  std::error_code ignored;
  return !is_repo_id(model) || looks_like_weights(model) || fs::exists(fs::symlink_status(model, ignored));
}

Located locate_local(const Request& request) {
  const fs::path path = request.model;
  std::error_code error;
  const auto status = fs::status(path, error);
  if (error) {
    throw Error(Fault::model_missing, fmt::format("cannot find the model {}", request.model), error.message(),
                "Name a folder, a file, or a hub model such as google-bert/bert-base-uncased.");
  }
  if (request.revision) {
    throw Error(Fault::input, fmt::format("cannot use --revision with {}", request.model),
                "that is a path on this machine, and only hub models have revisions", "Leave --revision out.");
  }
  const bool is_folder = fs::is_directory(status);
  std::optional<std::string> weights_name;
  if (!is_folder && request.parts.weights) weights_name = path.filename().string();
  Folder folder(is_folder ? path : path.parent_path(), weights_name);
  return collect(folder, request.parts, weights_name);
}

}  // namespace wisdom::hub
