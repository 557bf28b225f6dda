#pragma once

#include <fmt/format.h>

#include "support/cases.hpp"

namespace wisdom::test {

/// `made_up_case`, with its latency times `factor`.
inline record::Case case_of(const std::string& model, const std::string& backend, int batch = 1, double factor = 1) {
  auto result = with_latency_times(factor);
  result.id = fmt::format("{} backend={} batch={}", model, backend, batch);
  result.settings.model = model;
  result.settings.backend = backend;
  result.settings.batch = batch;
  return result;
}

/// With its samples, unless it never ran.
inline record::Case ended(record::Status status, record::Case result) {
  if (status == record::Status::not_run) {
    result = {.id = result.id, .settings = result.settings};
    result.settings.threads.reset();
  }
  result.status = status;
  result.failure = {.stage = "inference", .message = fmt::format("the cause of {}", name_of(status))};
  return result;
}

}  // namespace wisdom::test
