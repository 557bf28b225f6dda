#pragma once

#include <fmt/format.h>

#include "support/cases.hpp"
#include "wisdom/settings/options.hpp"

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

/// `made_up_case`, as these flags would have run it.
inline record::Case with_flags(const std::map<std::string, std::string>& flags, double factor = 1) {
  auto result = with_latency_times(factor);
  for (const auto& [name, value] : flags) assign(result.settings, name, value);
  result.id = case_id(result.settings);
  return result;
}

/// A model at two precisions and two batch sizes, of which those at the given places fail.
inline record::Run failing(record::Status status, const std::vector<std::size_t>& places,
                           const std::string& model = "m") {
  record::Run run;
  for (const char* precision : {"fp32", "int8"}) {
    for (const char* batch : {"1", "8"})
      run.cases.push_back(with_flags({{"model", model}, {"precision", precision}, {"batch", batch}}));
  }
  for (const auto place : places) {
    run.cases[place].status = status;
    run.cases[place].failure = {"checkpoint", "it went wrong\n  for this cause\n  Do that."};
  }
  return run;
}

}  // namespace wisdom::test
