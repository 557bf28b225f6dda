#include "wisdom/settings/options.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"

using namespace wisdom;
using namespace wisdom::settings;
using Catch::Matchers::ContainsSubstring;

namespace {

Settings typed(const std::vector<std::pair<std::string, std::string>>& flags) {
  Settings settings;
  for (const auto& [name, value] : flags) assign(settings, name, value);
  check(settings);
  return settings;
}

}  // namespace

TEST_CASE("an id holds the workload settings that were given, and neither defaults nor effort", "[settings]") {
  CHECK(case_id(typed({{"model", "a/b"}, {"processes", "9"}, {"repeats", "2"}, {"timeout", "1m"}})) == "a/b");
  CHECK(case_id(typed({{"threads", "2"}, {"model", "a/b"}, {"batch", "8"}})) == "a/b batch=8 threads=2");
  CHECK(case_id(typed({{"model", "m"}, {"text", "ab"}, {"text", "c"}})) !=
        case_id(typed({{"model", "m"}, {"text", "a"}, {"text", "bc"}})));
}

TEST_CASE("a value that a flag cannot take is refused with what it can take", "[settings]") {
  const auto refusal = [](const char* name, const char* value) {
    return test::error_of(Fault::input, [&] { typed({{"model", "m"}, {name, value}}); });
  };
  for (const char* number : {"0", "-1", "1.5", "two", "", "99999999999"}) {
    CHECK_THAT(refusal("threads", number), ContainsSubstring("whole number from 1"));
  }
  CHECK_THAT(refusal("cache", "tepid"), ContainsSubstring("warm, cold"));
  CHECK_THAT(refusal("timeout", "soon"), ContainsSubstring("90s"));
  CHECK_THAT(refusal("text", "\xff"), ContainsSubstring("UTF-8"));
  CHECK_THAT(refusal("task", "reverse-dictionary"), ContainsSubstring("--candidates"));
}

TEST_CASE("what a row says of other options and tasks names ones that exist", "[settings]") {
  for (const auto& option : options()) {
    CAPTURE(option.name);
    CHECK(&option_named(option.name) == &option);
    CHECK_FALSE(option.group.empty());
    for (const auto name : option.rivals) CHECK_NOTHROW(option_named(name));
    for (const auto name : option.describes) CHECK_NOTHROW(option_named(name));
    for (const auto task : option.tasks) CHECK(std::ranges::count(option_named("task").choices, task) == 1);
  }
}
