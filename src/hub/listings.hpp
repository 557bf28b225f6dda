#pragma once

#include <set>
#include <string>
#include <vector>

#include "wisdom/core/files.hpp"

/// The files that name other files. Every name that comes from here stays inside its folder.
namespace wisdom::hub {

struct Module {
  std::string type;                 ///< The class without its package: "Pooling".
  fs::path folder;                  ///< Relative; empty for the model's own.
  std::optional<std::string> code;  ///< The Python file that may come with the model, for a type such as "file.Class".
};

/// From sentence-transformers' modules.json.
[[nodiscard]] std::vector<Module> read_modules(const fs::path& path);

/// From an index of shards, relative to the index.
[[nodiscard]] std::set<std::string> read_shard_names(const fs::path& path);

}  // namespace wisdom::hub
