#pragma once

#include <string>

#include "wisdom/engines/tasks/config_file.hpp"
#include "wisdom/protocol/messages.hpp"

namespace wisdom::libtorch::fairseq {

struct Languages {
  std::string source, target;
};

/// From the flags, else the checkpoint's settings, else the names of the files in `data`, where those leave no doubt.
[[nodiscard]] Languages choose_languages(const Settings& settings, const engines::ConfigFile& config,
                                         const fs::path& data);

/// Throws if there is none.
[[nodiscard]] fs::path dictionary_of(const fs::path& data, const std::string& language);

}  // namespace wisdom::libtorch::fairseq
