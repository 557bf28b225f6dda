#pragma once

#include "wisdom/record/run.hpp"

namespace wisdom::quality {

/// An answer of that case, with a vocabulary's spellings as the text that they stand for: "Paris" for "ĠParis".
[[nodiscard]] protocol::Output readable(const record::Case& result, const protocol::Output& output);

}  // namespace wisdom::quality
