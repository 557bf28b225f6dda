#include "wisdom/analysis/failures.hpp"

#include <catch2/catch_test_macros.hpp>

#include "support/runs.hpp"

using namespace wisdom;
using record::Status;
using test::failing;

TEST_CASE("failures are told apart by the settings that they share", "[analysis]") {
  const auto diagnosis = [](const record::Run& run) {
    const auto groups = analysis::group_failures(run);
    REQUIRE(groups.size() == 1);
    return groups[0].pattern + ". " + groups[0].advice.substr(0, 17);
  };
  CHECK(diagnosis(failing(Status::timeout, {2})) == "in 1 of 4 settings. Once may be the m");
  CHECK(diagnosis(failing(Status::timeout, {1, 3})) == "only at batch=8. More than once: r");
  CHECK(diagnosis(failing(Status::crashed, {0, 1, 2, 3})) == "in every setting. Look at the model");
  CHECK(diagnosis(failing(Status::failed, {2, 3})) == "only at precision=int8. Look at the model");
  CHECK(diagnosis(failing(Status::failed, {3})) == "only at batch=8 with precision=int8. Look at the model");
  CHECK(diagnosis(failing(Status::failed, {0, 3})) == "in 2 of 4 settings. Look at the model");
}
