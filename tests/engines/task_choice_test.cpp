#include "wisdom/engines/tasks/task_choice.hpp"

#include <catch2/catch_test_macros.hpp>

#include "support/scratch.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::engines {
namespace {

// tests/full/test_python_task_choice.py holds the Python back ends to the same list.
TEST_CASE("an architecture has the task that transformers loads it for", "[engines]") {
  const test::Scratch folder;
  const auto cases = read_json("tests/fixtures/architectures.json", Fault::input);
  REQUIRE_FALSE(cases.empty());
  for (const auto& described : cases) {
    INFO(described.dump());
    protocol::LoadRequest request{.paths = {.folder = folder.path()}};
    from_json(described.at("settings"), request.settings);
    const ConfigFile config(folder / "config.json", described.at("config"));
    if (const auto task = described.at("task").get<std::string>(); task == "refused") {
      CHECK_FALSE(test::error_of(Fault::unsuited, [&] { std::ignore = choose_task(request, config); }).empty());
    } else {
      CHECK(choose_task(request, config) == task);
    }
  }
}

}  // namespace
}  // namespace wisdom::engines
