#include "wisdom/record/run.hpp"

#include <fmt/chrono.h>

namespace wisdom::record {

std::string timestamp() {
  return fmt::format("{:%FT%T}Z", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

}  // namespace wisdom::record
