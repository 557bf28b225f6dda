#pragma once

#include <optional>
#include <string>

#include "wisdom/record/run.hpp"

namespace wisdom::runner {

/// Adds what a call of a model that generates took to the calls of its batch, under `kGenerationNames`.
void add_generation(const protocol::Samples& samples, std::size_t call, protocol::Samples& of_batch);

/// Gives a member of that batch the process's medians. Returns a warning if the calls didn't all do the same work.
[[nodiscard]] std::optional<std::string> keep_generation(const protocol::Samples& of_batch, record::Sentence& sentence);

}  // namespace wisdom::runner
