#include <catch2/catch_test_macros.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/golden.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;

namespace {

Json schema_of(const settings::Option& option) {
  if (const auto choices = backends::choices_of(option); !choices.empty()) {
    const Json one{{"enum", choices}};
    return {{"anyOf", {one, {{"type", "array"}, {"minItems", 1}, {"items", one}}, {{"type", "null"}}}}};
  }
  // It is no part of an id, so two values would give two cases of one name.
  if (option.role == settings::Role::reading) return {{"type", Json::array({"string", "null"})}};
  const bool one_duration = option.holds<std::optional<Duration>>() && option.role == settings::Role::effort;
  const std::string kind = option.is_list()                      ? "lists"
                           : option.holds<bool>()                ? "switches"
                           : option.most > 0                     ? "counts"
                           : option.has(settings::Trait::column) ? "columns"
                           : one_duration                        ? "durations"
                                                                 : "texts";
  return {{"$ref", "#/$defs/" + kind}};
}

}  // namespace

TEST_CASE("the settings of the suite schema are those that the table of options gives", "[suite]") {
  std::vector<std::string> lines;
  for (const auto& option : settings::options()) {
    auto schema = schema_of(option);
    schema["description"] = option.help;
    lines.push_back(fmt::format(R"(        "{}": {})", option.name, dump_json(schema)));
  }
  // They are the file's last "properties". What stands before them is written by hand.
  const fs::path file = "schemas/suite.schema.json";
  const auto text = read_file(file, Fault::input);
  test::check_golden(file, fmt::format("{}\"properties\": {{\n{}\n      }}\n    }}\n  }}\n}}\n",
                                       text.substr(0, text.rfind("\"properties\"")), fmt::join(lines, ",\n")));
}
