#pragma once

#include "wisdom/record/file.hpp"

/// A record is saved with each case's summary, for jq. Reading ignores it.
namespace wisdom::metrics {

void stream_run(const record::Run& run, const record::TextSink& write);
void stream_run(const record::CapacityRun& run, const record::TextSink& write);

/// Atomically.
void write_run(const record::Run& run, const fs::path& file);
void write_run(const record::CapacityRun& run, const fs::path& file);

}  // namespace wisdom::metrics
