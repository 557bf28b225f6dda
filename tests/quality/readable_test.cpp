#include "wisdom/quality/readable.hpp"

#include <catch2/catch_test_macros.hpp>

TEST_CASE("a filled mask is shown as its text, and any other label as it is", "[quality]") {
  using Labels = std::vector<std::string>;
  const auto shown = [](const char* task, const Labels& labels) {
    wisdom::record::Case result;
    result.model.info.task = task;
    const auto output = wisdom::quality::readable(result, wisdom::protocol::Ranking{labels});
    return output.get<wisdom::protocol::Ranking>()->labels;
  };
  CHECK(shown("fill-mask", {"ĠParis", "ĠcafÃ©", "Ċ", "Ġ"}) == Labels{"Paris", "café", "\\n", "\" \""});
  CHECK(shown("fill-mask", {"▁Paris", "café", "##ing"}) == Labels{"Paris", "café", "##ing"});
  CHECK(shown("classification", {"ĠParis"}) == Labels{"ĠParis"});
}
