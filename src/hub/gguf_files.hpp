#pragma once

#include "source.hpp"

namespace wisdom::hub {

/// The file that `weights_name` or else `--quantization` names, with its further parts.
[[nodiscard]] Located collect_gguf(Source& source, const Parts& parts, const std::optional<std::string>& weights_name);

/// Those in the folder and in its own folders, relative to it.
[[nodiscard]] Names gguf_files_in(const fs::path& folder);

/// What the hub listed for a commit, which never changes.
void remember_gguf_files(const std::string& commit, const Names& names);
[[nodiscard]] std::optional<Names> recall_gguf_files(const std::string& commit);

}  // namespace wisdom::hub
