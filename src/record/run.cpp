#include "wisdom/record/run.hpp"

#include <fmt/chrono.h>

namespace wisdom::record {

bool never_ended(const Case& result) {
  return result.status == Status::interrupted || result.status == Status::not_run;
}

bool failed_unexpectedly(const Case& result) {
  return result.failure && (!result.expect_failure || never_ended(result));
}

std::string timestamp() {
  return fmt::format("{:%FT%T}Z", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

}  // namespace wisdom::record
