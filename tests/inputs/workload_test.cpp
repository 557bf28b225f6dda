#include "wisdom/inputs/workload.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("a repeated candidate is kept, since a checkpoint's table counts on it, and warned about", "[inputs]") {
  const test::Scratch folder;
  const auto workload = inputs::read_workload({.candidates = folder.write("list.txt", "a\nb\na\n")});
  CHECK(workload.candidates.size() == 3);
  CHECK_THAT(workload.warnings.at(0), ContainsSubstring("\"a\" more than once"));
}

TEST_CASE("a short last batch is filled by cycling", "[inputs]") {
  const std::vector<protocol::Input> texts{{"a"}, {"b"}, {"c"}};
  const auto spelt = [&](std::size_t size) {
    std::string letters;
    for (const auto& batch : inputs::make_batches(texts, size)) {
      for (const auto& input : batch) letters += input.text;
      letters += '|';
    }
    return letters;
  };
  CHECK(spelt(1) == "a|b|c|");
  CHECK(spelt(2) == "ab|ca|");
  CHECK(spelt(7) == "abcabca|");
}

TEST_CASE("pairs come from a file's two columns, or from one second text for all inputs or for each", "[inputs]") {
  const test::Scratch folder;
  const auto spelt = [](const Settings& settings) {
    std::string letters;
    for (const auto& input : inputs::read_workload(settings).inputs)
      letters.append(input.text).append("+").append(input.pair.value_or("none")).append(";");
    return letters;
  };
  CHECK(spelt({.pairs = folder.write("pairs.tsv",
                                     "\xEF\xBB\xBF"
                                     "a b \t c\r\n\t\r\nd\te\t")}) == "a b+c;d+e;");
  CHECK(spelt({.pairs = folder.write("pairs.tsv", R"("a, ""b""")"
                                                  "\t"
                                                  R"("c" or "d")")}) == R"(a, "b"+"c" or "d";)");
  CHECK(spelt({.text = {"a", "b"}, .text_pair = {"c"}}) == "a+c;b+c;");
  CHECK(spelt({.text = {"a", "b"}, .text_pair = {"c", "d"}}) == "a+c;b+d;");

  const auto refusal = [&](const Settings& settings) { return test::error_of(Fault::input, [&] { spelt(settings); }); };
  CHECK_THAT(refusal({.text = {"a"}, .text_pair = {"c", "d"}}), ContainsSubstring("2 times, for 1 input"));
  CHECK_THAT(refusal({.pairs = folder.write("pairs.tsv", "a\tb\n\nc, d\n")}),
             ContainsSubstring("pairs.tsv") && ContainsSubstring("line 3 has an input, but no second text"));
  CHECK_THAT(refusal({.pairs = folder.write("pairs.tsv", "a\tb\t1\n")}), ContainsSubstring("has 3 columns"));
}
