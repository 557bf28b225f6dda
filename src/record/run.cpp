#include "wisdom/record/run.hpp"

#include <fmt/chrono.h>

namespace wisdom::record {

bool failed_unexpectedly(const Case& result) {
  const bool never_ended = result.status == Status::interrupted || result.status == Status::not_run;
  return result.failure && (!result.expect_failure || never_ended);
}

std::string timestamp() {
  return fmt::format("{:%FT%T}Z", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

}  // namespace wisdom::record
