#include "languages.hpp"

#include <set>

#include <fmt/format.h>

namespace wisdom::libtorch::fairseq {
namespace {

/// The second parts of the names that start and end so: "pl" of dict.pl.txt, "pl-en" of train.pl-en.en.idx.
std::set<std::string> second_parts(const fs::path& folder, std::string_view start, std::string_view end) {
  std::set<std::string> parts;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto name = entry.path().filename().string();
    const auto first = name.find('.') + 1;
    const auto next = name.find('.', first);
    if (first > 1 && next != std::string::npos && name.starts_with(start) && name.ends_with(end)) {
      parts.insert(name.substr(first, next - first));
    }
  }
  return parts;
}

/// fairseq-train saves no language unless it was given them: it reads them from the names of its data.
void complete_from_files(Languages& languages, const fs::path& data) {
  auto& [source, target] = languages;
  if (source.empty() && target.empty()) {
    const auto pairs = second_parts(data, "", ".idx");
    const auto pair = pairs.size() == 1 ? *pairs.begin() : std::string();
    const auto dash = pair.find('-');
    if (dash != std::string::npos && dash == pair.rfind('-')) languages = {pair.substr(0, dash), pair.substr(dash + 1)};
  } else if (source.empty() || target.empty()) {
    auto others = second_parts(data, "dict.", ".txt");
    others.erase(source + target);
    if (others.size() == 1) (source.empty() ? source : target) = *others.begin();
  }
}

}  // namespace

Languages choose_languages(const Settings& settings, const engines::ConfigFile& config, const fs::path& data) {
  const Languages saved{config.get<std::string>("source_lang", ""), config.get<std::string>("target_lang", "")};
  // With two dictionaries of one size, nothing else would notice.
  if (saved.source != saved.target && (settings.source_lang == saved.target || settings.target_lang == saved.source)) {
    throw Error(Fault::model_files, fmt::format("cannot translate in that direction with {}", config.path().string()),
                fmt::format("it was trained from {} to {}", saved.source, saved.target),
                "Swap --source-lang and --target-lang, or leave both out.");
  }
  Languages languages{settings.source_lang.value_or(saved.source), settings.target_lang.value_or(saved.target)};
  complete_from_files(languages, data);
  if (!languages.source.empty() && !languages.target.empty()) return languages;
  throw Error(Fault::model_files, fmt::format("cannot tell the languages of {}", config.path().string()),
              fmt::format("its settings do not name them, nor do the files in {}", data.string()),
              "Give --source-lang and --target-lang.");
}

fs::path dictionary_of(const fs::path& data, const std::string& language) {
  const fs::path name = fmt::format("dict.{}.txt", language);
  if (std::error_code ignored; name == name.filename() && fs::is_regular_file(data / name, ignored)) return data / name;
  throw Error(Fault::model_files, fmt::format("cannot find the dictionary of the checkpoint's language {:?}", language),
              fmt::format("{} has no {}", data.string(), name.string()),
              "Name the folder that has it with --data, or give --source-lang and --target-lang.");
}

}  // namespace wisdom::libtorch::fairseq
