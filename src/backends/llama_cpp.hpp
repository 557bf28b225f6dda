#pragma once

#include "wisdom/graph/gguf.hpp"
#include "wisdom/protocol/server.hpp"
#include "wisdom/record/run.hpp"

namespace wisdom::backends {

/// Read once, so that no later process finds the header in the page cache, or waits for it.
[[nodiscard]] const graph::GgufFacts& gguf_facts(const fs::path& path);

/// Its command, its environment and the API for that file.
[[nodiscard]] protocol::ServerPlan plan_llama_server(const Settings& settings, const fs::path& file,
                                                     bool conversations);

void describe_gguf(const fs::path& file, protocol::ModelInfo& info);

/// From the line "system_info" of the log, if it has one.
void describe_llama_build(std::string_view log, record::Case& result);

}  // namespace wisdom::backends
