#pragma once

#include "wisdom/inputs/workload.hpp"

/// Images and audio as inputs. They are only listed here: the worker decodes them.
namespace wisdom::inputs {

/// What `--files` names, with each folder's files in the order of their names. Throws `Fault::input`.
[[nodiscard]] Workload read_media(const Settings& settings);

/// A few patterns or tones, which the first call writes into the user's cache. `medium` is "image" or "audio".
[[nodiscard]] Workload generated_media(const std::string& medium);

}  // namespace wisdom::inputs
