#pragma once

#include "wisdom/hub/locate.hpp"
#include "wisdom/record/run.hpp"

namespace wisdom::backends {

/// The files of a case's model, base model and tokenizer together.
struct Resolved {
  protocol::ModelPaths paths;
  std::vector<hub::File> files;
  std::optional<std::string> commit;
  bool generated = false;
  bool downloaded = false;
  std::vector<std::string> warnings, notes;
};

/// Throws what `hub::locate` throws.
[[nodiscard]] Resolved resolve(const Settings& settings, hub::Network network, const hub::Progress& progress = {},
                               const hub::RetryPolicy& retry_policy = {});

/// Downloads what is missing, so that no download is timed. The hub is asked about each model once in a run.
Resolved fetch(const Settings& settings, const hub::Progress& progress);

/// What the record says about the files. It may read them whole.
[[nodiscard]] record::Model identify(const Resolved& resolved);

}  // namespace wisdom::backends
