#include "wisdom/hub/fairseq.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fnmatch.h>

#include "local.hpp"
#include "source.hpp"

namespace wisdom::hub {
namespace {

using Patterns = std::vector<const char*>;

const Patterns kCheckpoints{"*.pt"};
const Patterns kDictionaries{"dict.?*.txt"};
const Patterns kCodes{"code", "codes", "bpecodes", "bpe.code", "*.codes", "code.??", "codes.??", "bpecodes.??"};
const Patterns kSentencePiece{"*.model"};

/// Sorted. Hidden files are left out, since macOS puts a "._" twin beside each file of an archive.
Names matching(const fs::path& folder, const Patterns& patterns) {
  Names names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    auto name = entry.path().filename().string();
    const auto fits = [&](const char* pattern) { return fnmatch(pattern, name.c_str(), FNM_PERIOD) == 0; };
    if (std::ranges::any_of(patterns, fits) && !entry.is_directory(ignored)) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

fs::path folder_of(const fs::path& model) {
  return absolute_folder(fs::is_directory(model) ? model : model.parent_path());
}

fs::path choose_checkpoint(const fs::path& model) {
  const auto folder = folder_of(model);
  if (!fs::is_directory(model)) return folder / model.filename();
  const auto names = matching(folder, kCheckpoints);
  for (const auto* usual : {"checkpoint_best.pt", "model.pt"}) {
    if (std::ranges::count(names, usual) > 0) return folder / usual;
  }
  if (names.size() == 1) return folder / names.front();
  throw Error(Fault::input, fmt::format("cannot choose a checkpoint in {}", folder.string()),
              "it has several, and no checkpoint_best.pt", fmt::format("Name {} with --model.", either(some(names))));
}

void require_file(const fs::path& path, Fault fault, std::string_view advice) {
  std::error_code error;
  if (fs::is_regular_file(path, error)) return;
  throw Error(fault, fmt::format("cannot read {}", path.string()), error ? error.message() : "it is not a regular file",
              advice);
}

std::optional<fs::path> named_file(const std::optional<std::string>& path, std::string_view flag) {
  if (!path) return std::nullopt;
  require_file(*path, Fault::input, fmt::format("Check the path given to --{}.", flag));
  return folder_of(*path) / fs::path(*path).filename();
}

Names choose_dictionaries(const FairseqRequest& request, const fs::path& data) {
  const auto held = matching(data, kDictionaries);
  const auto what = fmt::format("cannot find the dictionaries of {}", request.model);
  if (held.empty()) {
    throw Error(request.data ? Fault::input : Fault::model_files, what,
                fmt::format("{} has no dict.LANGUAGE.txt", data.string()),
                "Name the folder that fairseq-preprocess wrote with --data.");
  }
  Names asked;
  for (const auto& language : {request.source_lang, request.target_lang}) {
    if (!language) continue;
    const auto& name = asked.emplace_back(fmt::format("dict.{}.txt", *language));
    if (std::ranges::count(held, name) > 0) continue;
    throw Error(Fault::input, what, fmt::format("{} has no {}", data.string(), name),
                fmt::format("Give the language of {}, or another --data.", either(some(held))));
  }
  return asked.size() == 2 ? asked : held;
}

/// In the first of the folders that has any.
void find_subwords(FairseqFiles& found, const FairseqRequest& request) {
  const auto names_language = [](const std::string& name, const std::optional<std::string>& language) {
    return language && fmt::format(".{}.", name).find(fmt::format(".{}.", *language)) != std::string::npos;
  };
  const auto is_source = [&](const std::string& name) { return names_language(name, request.source_lang); };
  for (const auto& folder : {found.checkpoint.parent_path(), found.data}) {
    auto names = matching(folder, kCodes);
    const auto codes = names;
    std::ranges::copy(matching(folder, kSentencePiece), std::back_inserter(names));
    std::erase_if(names,
                  [&](const auto& name) { return names_language(name, request.target_lang) && !is_source(name); });
    if (std::ranges::count_if(names, is_source) == 1) names = {*std::ranges::find_if(names, is_source)};
    if (names.size() > 1) {
      throw Error(Fault::input, fmt::format("cannot choose the subwords of {}", found.checkpoint.string()),
                  fmt::format("they could be {} in {}", either(some(names)), folder.string()),
                  "Name the source language's with --bpe-codes or --sentencepiece-model.");
    }
    if (names.empty()) continue;
    (std::ranges::count(codes, names[0]) > 0 ? found.bpe_codes : found.sentencepiece_model) = folder / names[0];
    return;
  }
}

}  // namespace

bool is_fairseq(const std::string& model, bool asked_for) {
  std::error_code ignored;
  const fs::path path = model;
  if (fs::is_directory(path, ignored)) {
    if (fs::exists(path / "config.json", ignored) || matching(path, kCheckpoints).empty()) return false;
  } else if (!fs::is_regular_file(path, ignored) || (!asked_for && path.extension() != ".pt")) {
    return false;
  }
  return asked_for || !matching(folder_of(path), kDictionaries).empty();
}

FairseqFiles locate_fairseq(const FairseqRequest& request) {
  if (std::error_code error; request.data && !fs::is_directory(*request.data, error)) {
    throw Error(Fault::input, fmt::format("cannot use --data {}", *request.data),
                error ? error.message() : "it is not a folder", "Name the folder that holds dict.LANGUAGE.txt.");
  }
  FairseqFiles found{.checkpoint = choose_checkpoint(request.model),
                     .data = folder_of(request.data.value_or(request.model)),
                     .bpe_codes = named_file(request.bpe_codes, "bpe-codes"),
                     .sentencepiece_model = named_file(request.sentencepiece_model, "sentencepiece-model"),
                     .nonbreaking_prefixes = named_file(request.nonbreaking_prefixes, "nonbreaking-prefixes")};
  const auto add = [&](const fs::path& path) {
    require_file(path, Fault::model_files, "Check the path and its permissions.");
    if (std::ranges::count(found.files, path, &File::path) == 0) found.files.push_back({path.filename(), path});
  };
  add(found.checkpoint);
  for (const auto& name : choose_dictionaries(request, found.data)) add(found.data / name);
  if (!found.bpe_codes && !found.sentencepiece_model) find_subwords(found, request);
  for (const auto& path : {found.bpe_codes, found.sentencepiece_model, found.nonbreaking_prefixes}) {
    if (path) add(*path);
  }
  return found;
}

}  // namespace wisdom::hub
