#pragma once

#include "rows.hpp"

/// How a header is told from an entry where no flag names a column.
namespace wisdom::inputs {

/// Each cell is one short word, or one with a suffix such as that of "Sentence 1" or "Review ID".
[[nodiscard]] bool has_only_words(const Row& row);

/// Only words, of which one is a usual name of a column, such as "text", "Sentences" or "text_a".
[[nodiscard]] bool is_usual_header(const Row& row);

/// A cell is a short label that ends in a usual name, as "Review text" is.
[[nodiscard]] bool may_be_header(const Row& row);

/// Throws `Fault::input` for the row "0,1,2", which pandas writes for columns without names.
void refuse_numbered_header(const Row& row, const fs::path& path);

}  // namespace wisdom::inputs
