#pragma once

#include <functional>
#include <string_view>

#include "wisdom/core/files.hpp"
#include "wisdom/record/run.hpp"

namespace wisdom::record {

inline constexpr std::string_view kFileName = "run.json";

/// Hands a record's text to `write` piece by piece, a case a line, so that it is never whole in memory.
void stream_run(const Run& run, const std::function<void(std::string_view)>& write);

/// Atomically.
void write_run(const Run& run, const fs::path& file);

/// A suite with fewer models than shards leaves some of them without a case.
enum class EmptyShard { refused, allowed };

/// From a `run.json` or its folder. Throws `Fault::input` for one that is cut off, foreign or of a newer format.
[[nodiscard]] Run read_run(const fs::path& path, EmptyShard empty_shard = EmptyShard::refused);

}  // namespace wisdom::record
