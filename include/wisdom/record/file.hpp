#pragma once

#include <functional>
#include <string_view>
#include <variant>

#include "wisdom/core/files.hpp"
#include "wisdom/record/capacity.hpp"

namespace wisdom::record {

inline constexpr std::string_view kFileName = "run.json";
/// Until `run.json` takes them over, this holds a record for each finished case, or at least the mark.
inline constexpr const char* kCasesFolder = "cases";
inline constexpr const char* kCasePattern = "case-????????????????.json";
inline constexpr const char* kUnfinishedMark = ".wisdom-bench-unfinished";

/// Whether a run in this folder is under way or was killed, so that any `run.json` there is an earlier state.
[[nodiscard]] bool is_unfinished(const fs::path& folder);

using TextSink = std::function<void(std::string_view text)>;

/// Hands a record's text to `write` piece by piece, a case a line, so that it is never whole in memory.
/// `annotate` adds to a case's JSON what is derived from it, which reading ignores.
void serialize(const Run& run, void (*annotate)(const Case&, Json&), const TextSink& write);
void serialize(const CapacityRun& run, void (*annotate)(const CapacityCase&, Json&), const TextSink& write);

/// The case as any later reader of its record will find it: without credentials, for one.
[[nodiscard]] Case as_stored(const Case& result);

/// A record that is only part of the story: an unfinished run's, or that of a shard which got no case.
enum class Partial { refused, allowed };

/// From a `run.json` or its folder. Throws `Fault::input` for one that is cut off, foreign or of a newer format.
[[nodiscard]] Run read_run(const fs::path& path, Partial partial = Partial::refused);

/// As `read_run`, which refuses a capacity test's record.
[[nodiscard]] std::variant<Run, CapacityRun> read_either(const fs::path& path, Partial partial = Partial::refused);

}  // namespace wisdom::record
