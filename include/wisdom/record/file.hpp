#pragma once

#include <functional>
#include <string_view>
#include <variant>

#include "wisdom/core/files.hpp"
#include "wisdom/record/capacity.hpp"

namespace wisdom::record {

inline constexpr std::string_view kFileName = "run.json";

using TextSink = std::function<void(std::string_view text)>;

/// Hands a record's text to `write` piece by piece, a case a line, so that it is never whole in memory.
/// `annotate` adds to a case's JSON what is derived from it, which reading ignores.
void serialize(const Run& run, void (*annotate)(const Case&, Json&), const TextSink& write);
void serialize(const CapacityRun& run, void (*annotate)(const CapacityCase&, Json&), const TextSink& write);

/// The case as any later reader of its record will find it: without credentials, for one.
[[nodiscard]] Case as_stored(const Case& result);

/// A suite with fewer models than shards leaves some of them without a case.
enum class EmptyShard { refused, allowed };

/// From a `run.json` or its folder. Throws `Fault::input` for one that is cut off, foreign or of a newer format.
[[nodiscard]] Run read_run(const fs::path& path, EmptyShard empty_shard = EmptyShard::refused);

/// As `read_run`, which refuses a capacity test's record.
[[nodiscard]] std::variant<Run, CapacityRun> read_either(const fs::path& path);

}  // namespace wisdom::record
