#include <fmt/format.h>

#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/tune/tune.hpp"

namespace wisdom::tune {
namespace {

/// The script itself, unless it may need the files around it.
std::string standing_for(const fs::path& script, const record::Imported& imported) {
  auto text = read_file(script, Fault::input);
  const auto is_other = [&](const record::Module& module) {
    return fs::path(module.path).filename() != script.filename();
  };
  if (text.find("__file__") == std::string::npos && std::ranges::none_of(imported.modules, is_other)) return text;
  return fmt::format(R"("""Stands for the script below, which needs the files around it."""

import sys
from pathlib import Path

__file__ = {}
sys.path.insert(0, str(Path(__file__).parent))
exec(compile(Path(__file__).read_bytes(), __file__, "exec"))
)",
                     dump_json(fs::canonical(script).string()));
}

}  // namespace

void name_winner_in(const fs::path& folder, Found& found) {
  auto& winner = *found.winner;
  if (!winner.folder) return;
  const auto move = [&](std::string& text) { text = replace_all(text, winner.folder->string(), folder.string()); };
  std::ranges::for_each(winner.vs, move);
  for (auto* result : {&found.pair.back(), &*std::ranges::find(found.cases, winner.name, &record::Case::id)}) {
    move(*result->settings.model);
    move(*result->settings.script);
  }
}

void hand_over(const Found& found, const std::function<fs::path(const fs::path& name)>& place_of) {
  const auto& result = found.pair.back();
  if (const auto& folder = found.winner->folder) {
    for (const auto& entry : std::vector(fs::recursive_directory_iterator(*folder), {})) {
      if (entry.is_regular_file()) fs::rename(entry, place_of(entry.path().lexically_relative(*folder)));
    }
  } else if (result.settings.script) {
    const auto imported = result.imported.value_or(record::Imported());
    std::string requirements;
    for (const auto& [package, version] : imported.packages) {
      // It has a hook that every Python loads as it starts.
      if (package != "setuptools")
        requirements += fmt::format("{}=={}\n", package, version.substr(0, version.find('+')));
    }
    write_file(place_of("model.py"), standing_for(*result.settings.script, imported));
    write_file(place_of("requirements.txt"), requirements);
  }
}

}  // namespace wisdom::tune
