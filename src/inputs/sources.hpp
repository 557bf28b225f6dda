#pragma once

#include <optional>

#include "entries.hpp"
#include "wisdom/settings/settings.hpp"

namespace wisdom::inputs {

/// What the files of a case hold. A part is absent where no file gives it.
struct Sources {
  std::optional<Entries> inputs;
  std::optional<Entries> seconds;  ///< Of pairs: one for each input, from the same row.
  std::optional<Entries> candidates;
  std::optional<Entries> references;
  bool references_beside_inputs = false;  ///< In one file.
};

/// Throws `Fault::input`.
[[nodiscard]] Sources read_sources(const Settings& settings);

}  // namespace wisdom::inputs
