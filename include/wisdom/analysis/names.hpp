#pragma once

#include <string>
#include <string_view>

#include "wisdom/record/run.hpp"

/// What a reader calls a case, its model, its run and its hardware.
namespace wisdom::analysis {

/// The model as written, marked if it is generated.
[[nodiscard]] std::string model_name(const record::Case& result);
/// "ok", "crashed in checkpoint"
[[nodiscard]] std::string outcome(const record::Case& result);
/// "checkpoint", or for a server "until it is ready"
[[nodiscard]] std::string stage_name(protocol::Stage stage, const record::Case& result);

/// What each of its samples is: "fresh process", "fresh server" or "round".
[[nodiscard]] std::string_view sample_noun(const record::Case& result);

/// "The end of the worker's log:"
[[nodiscard]] std::string log_heading(const record::Case& result);

/// "cpu", "cuda", or with what the worker found: "cuda (NVIDIA L4, driver 570.86.15)"
[[nodiscard]] std::string device_name(const record::Case& result);
/// "first inference" for "first_inference"
[[nodiscard]] std::string spaced(std::string_view name);

/// "2026-01-31 10:15 UTC (commit 1a2b3c4)"
[[nodiscard]] std::string run_name(const record::Origin& origin);

/// For sheets and exports: the id, marked if the model is generated. A reader gets `CaseNames`.
[[nodiscard]] std::string marked_id(const record::Case& result);

/// "Example CPU, 2 cores". As for `compare`, machines that are alike in these are the same hardware.
[[nodiscard]] std::string hardware_name(const record::Machine& machine);

/// Whose code ran, and in which precision: "native fp32 on own AVX2 kernels", "server, chat API"
[[nodiscard]] std::string engine_name(const record::Case& result);

/// The back end, or the command of the user's own worker.
[[nodiscard]] std::string backend_name(const record::Case& result);

}  // namespace wisdom::analysis
