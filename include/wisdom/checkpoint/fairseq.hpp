#pragma once

#include "wisdom/core/json.hpp"

namespace wisdom::checkpoint {

/// The settings of a fairseq checkpoint's model, in whichever layout they were saved, as one flat object under the
/// names of fairseq's flags: `encoder_embed_dim`. It has `arch`, `task`, `source_lang` and `target_lang` where the file
/// does. A value that is no number, text or list of those reads as its kind: "<object>". Reads the pickle alone.
[[nodiscard]] Json read_fairseq_settings(const fs::path& path);

}  // namespace wisdom::checkpoint
