#include "sheets/sheet.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "wisdom/core/unicode.hpp"

using namespace wisdom;
using namespace wisdom::report;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("a column of gaps is dropped, and every other gap has its reason in its row", "[report]") {
  Sheet sheet{"Cases",
              {"reason", "some", "none"},
              {{{""}, number(0.25), gap("never")}, {{"crashed"}, gap("too few"), gap("never")}}};
  sheet.explain_gaps();
  CHECK(to_csv(sheet) == "\"reason\",\"some\"\r\n\"complete\",0.25\r\n\"crashed; too few\",\r\n");
}

TEST_CASE("a text past Excel's limit is cut between characters, and says so", "[report]") {
  std::string long_text;
  for (int count = 0; count < 40'000; ++count) long_text += "가";
  Sheet sheet{"Sentences", {"sentence"}, {{Value{long_text}}, {Value{"_x0041_\x1b"}}}};
  sheet.fit_to_excel();
  const auto& cut = sheet.rows[0][0].text;
  CHECK(cut.size() < 32'767);
  CHECK_FALSE(find_invalid_utf8(cut));
  CHECK_THAT(cut, ContainsSubstring("cut to fit a cell"));
  CHECK(sheet.rows[1][0].text == "_x005F_x0041_\\x1b");
}

TEST_CASE("a legend, which may name the user's model, stays text like a cell", "[report]") {
  Sheet sheet{.name = "Capacity", .legend = "_x0041_\x1b"};
  sheet.fit_to_excel();
  CHECK(sheet.legend == "_x005F_x0041_\\x1b");
}

TEST_CASE("rows and columns past Excel's limits are cut, and the sheet says so", "[report]") {
  Sheet tall{.rows = std::vector<std::vector<Value>>(1'048'577)};
  tall.fit_to_excel();
  CHECK(tall.rows.size() < 1'048'576);
  CHECK_THAT(tall.notes.at(0), ContainsSubstring("of 1048577 rows"));

  Sheet wide{.headers = std::vector<std::string>(16'385), .rows = {std::vector<Value>(16'385)}};
  wide.fit_to_excel();
  CHECK(wide.rows[0].size() == 16'384);
  CHECK_THAT(wide.notes.at(0), ContainsSubstring("of 16385 columns"));
}
