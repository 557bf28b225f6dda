#pragma once

#include <string>
#include <vector>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::test {

using Words = std::vector<std::string>;

/// The absolute path of a file in tests/fixtures/graphs.
[[nodiscard]] std::string fixture(const std::string& name);

struct Ran {
  Outcome outcome;
  Json result;  ///< The record's case, if there is a record.

  [[nodiscard]] std::vector<float> vector(std::size_t sentence = 0) const;
  [[nodiscard]] std::string failure() const { return result.at("failure").at("message"); }
};

/// One process and one pass. Skips the test if it needs ONNX Runtime and the build has none.
Ran run_briefly(Words words, int code = 0);

void check_near(const std::vector<float>& values, const Json& expected, double tolerance = 1e-5);

}  // namespace wisdom::test
