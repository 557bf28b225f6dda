#include "gguf_files.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "memo.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/graph/gguf.hpp"

namespace wisdom::hub {
namespace {

/// As a whole word, so that F16 is not in "BF16", nor Q4_K in "Q4_K_M".
bool has_quantization(const std::string& name, const std::string& quantization) {
  const auto text = fmt::format("/{}/", lower(name));
  const auto word = lower(quantization);
  const auto is_letter = [&](std::size_t at) { return std::isalnum(static_cast<unsigned char>(text[at])) != 0; };
  for (auto at = text.find(word, 1); at < text.size() - std::min(text.size(), word.size());
       at = text.find(word, at + 1)) {
    if (!is_letter(at - 1) && !is_letter(at + word.size()) && text[at + word.size()] != '_') return true;
  }
  return false;
}

std::string choose_gguf(Source& source, const std::optional<std::string>& quantization) {
  auto all = source.gguf_files();
  // A projector for images, or a table for quantising, is no model.
  std::erase_if(all, [](const std::string& name) {
    return graph::gguf_parts(name).front() != name || has_quantization(name, "mmproj") ||
           fs::path(name).stem().string().starts_with("imatrix");
  });
  if (all.empty()) throw source.lacking({"GGUF file"}, Need::listed);
  if (quantization && std::ranges::count(all, *quantization) > 0) return *quantization;
  std::ranges::sort(all);
  auto fitting = all;
  if (quantization) std::erase_if(fitting, [&](const auto& name) { return !has_quantization(name, *quantization); });
  if (fitting.size() == 1) return fitting.front();
  throw Error(Fault::input,
              quantization ? fmt::format("{} GGUF files of the model are in {}", fitting.empty() ? "no" : "several",
                                         *quantization)
                           : "the model has several GGUF files",
              fmt::format("it has {}", fmt::join(fitting.empty() ? all : fitting, ", ")),
              "Choose one with --quantization, by its type or its whole name.");
}

}  // namespace

Located collect_gguf(Source& source, const Parts& parts, const std::optional<std::string>& weights_name) {
  if (weights_name && parts.quantization) {
    throw Error(Fault::input, fmt::format("cannot use --quantization with the file {}", *weights_name),
                "it chooses among the files of a folder or a repository", "Leave it out.");
  }
  Located located;
  for (const auto& name : graph::gguf_parts(weights_name ? *weights_name : choose_gguf(source, parts.quantization))) {
    const auto file = source.find(name);
    if (!file) throw source.lacking({name}, Need::listed);
    located.files.push_back(*file);
  }
  located.weights = located.files.front().path;
  located.folder = located.encoder_folder = source.folder();
  return located;
}

Names gguf_files_in(const fs::path& folder) {
  Names names;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    if (entry.depth() > 0) entry.disable_recursion_pending();
    if (entry->path().extension() == graph::kGgufExtension) names.push_back(entry->path().lexically_relative(folder));
  }
  return names;
}

void remember_gguf_files(const std::string& commit, const Names& names) {
  remember("gguf-files/" + commit, dump_json(names));
}

std::optional<Names> recall_gguf_files(const std::string& commit) {
  const auto listed = as_json(recall("gguf-files/" + commit).value_or("")).value_or(Json());
  const bool whole = listed.is_array() && std::ranges::all_of(listed, &Json::is_string);
  return whole ? std::optional(listed.get<Names>()) : std::nullopt;
}

}  // namespace wisdom::hub
