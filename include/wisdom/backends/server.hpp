#pragma once

#include "wisdom/backends/resolve.hpp"
#include "wisdom/inputs/workload.hpp"

/// What the front end knows of servers: how to start one, and for a GGUF file, llama.cpp's.
namespace wisdom::backends {

/// For `--serve` and `--url`, the model's files are those of a local `--model`, if there is one. The hub is asked only
/// for GGUF files and `--tokenizer`.
[[nodiscard]] Resolved resolve_served(const Settings& settings, hub::Network network, const hub::Progress& progress,
                                      const hub::RetryPolicy& retry_policy);

/// Throws `Fault::unsuited` for flags that don't suit a GGUF file.
[[nodiscard]] protocol::ServerPlan plan_server(const Settings& settings, const protocol::ModelPaths& paths,
                                               const inputs::Workload& workload);

/// Adds what a GGUF file tells of its model, and what llama-server's log begins with: the processor's features that
/// its build uses. Throws `Fault::unsupported` if that build lacks the device.
void describe_server(record::Case& result, const protocol::ModelPaths& paths, std::string_view log);

/// Throws `Fault::unsupported`.
void require_llama_server(const Settings& settings);

}  // namespace wisdom::backends
