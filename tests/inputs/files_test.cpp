#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"
#include "wisdom/inputs/workload.hpp"

namespace wisdom::inputs {
namespace {

using namespace std::string_literals;
using Catch::Matchers::ContainsSubstring;
using Texts = std::vector<std::string>;

Texts texts_of(const Settings& settings) {
  Texts texts;
  for (const auto& input : read_workload(settings).inputs)
    texts.push_back(input.pair ? input.text + "+" + *input.pair : input.text);
  return texts;
}

std::string refusal(const Settings& settings) {
  return test::error_of(Fault::input, [&] { texts_of(settings); });
}

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

TEST_CASE("a list reads the same however an editor saved it", "[inputs]") {
  const test::Scratch folder;
  const auto [content, encoding] = GENERATE(table<std::string, std::string>({
      {"산\nb,\tc", ""},
      {"\xEF\xBB\xBF산\r\nb,\tc\r\n", "cp949"},
      {"산\rb,\tc\r", ""},
      {"\n \n  산\u00a0\n\n\ufeffb,\tc\t\n\n", ""},
      {"\xFF\xFE\xB0\xC0\r\0\n\0b\0,\0\t\0c\0"s, ""},
      {"\xFE\xFF\xC0\xB0\0\n\0b\0,\0\t\0c"s, ""},
      {"\xBB\xEA\nb,\tc\n", "CP949"},
  }));
  CHECK(texts_of({.sentences = folder.write("list.txt", content), .encoding = unless_empty(encoding)}) ==
        Texts{"산", "b,\tc"});
}

TEST_CASE("a column reads the same from every kind of table", "[inputs]") {
  const test::Scratch folder;
  const auto [name, column, content] = GENERATE(table<std::string, std::string, std::string>({
      {"a.csv", "LINE", "id,Line\n1,\"a, b\"\n2,\"say \"\"c\"\"\""},
      {"a.csv", "line", "Line;\n;\nid;Line\n1;a, b\n;\n2;\"say \"\"c\"\"\"\nid;Line\n"},
      {"a.csv", "line", "sep=|\nline|id\na, b|1\nsay \"c\"|2\n"},
      {"a.csv", "line", "line\na, b\nsay \"c\"\n"},
      {"a.csv", "2", "1,\"a, b\"\n2,say \"c\"\n"},
      {"a.csv", "", "Sentences\na, b\nsay \"c\"\n"},
      {"a.csv", "", "My own list\n\n,text\n0,\"a, b\"\n1,say \"c\"\n"},
      {"a.csv", "", "\"a, b\"\nsay \"c\"\n"},
      {"a.csv", "", "Sentences\n\ntext\n\"a, b\"\nsay \"c\"\n"},
      {"a.csv", "2", "Sentences,\nid,text\n1,\"a, b\"\n2,say \"c\"\n"},
      {"a.csv", "2", "Sentences\nReview ID,Text 1\n1,\"a, b\"\n2,say \"c\"\n"},
      {"a.csv", "1", "\"a, b\";0,5\nsay \"c\";1,0\n"},
      {"a.csv", "2023", "id,2023\n1,\"a, b\"\n2,say \"c\"\n"},
      {"a.csv", "line", "line,id\n\"a, b\",1,\nsay \"c\",2,\n"},
      {"a.jsonl", "t", "{\"t\": \"a, b\", \"x\": NaN}\n{\"t\": \"say \\\"c\\\"\", \"x\": -Infinity}"},
      {"a.TSV", "line", "note\tline\n\"open\ta, b\nshut\"\tsay \"c\"\n"},
      {"a.txt", "line", "id\tline\n1\ta, b\n2\tsay \"c\"\n"},
      {"a.jsonl", "T.en", "{\"t\": {\"en\": \"a, b\"}, \"id\": 1}\n\n{\"t\": {\"en\": \"say \\\"c\\\"\"}}"},
      {"a.jsonl", "", "\"a, b\"\n\"say \\\"c\\\"\"\n"},
      {"piped", "", "{\"x\": \"a, b\"}\n{\"x\": \"say \\\"c\\\"\"}\n"},
  }));
  CAPTURE(content);
  CHECK(texts_of({.sentences = folder.write(name, content), .column = unless_empty(column)}) ==
        Texts{"a, b", "say \"c\""});
}

TEST_CASE("a file that could be misread is refused with its name and the cause", "[inputs]") {
  const test::Scratch folder;
  const auto [name, column, content, cause] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"a.txt", "", "one\r\n\r\ncaf\xe9\n", "line 3 is not UTF-8"},
      {"a.txt", "", "caf\xe9\n", "--encoding"},
      {"a.txt", "", "a\0b\0"s, "utf-16le"},
      {"a.txt", "", " \n\n", "no text"},
      {"a.txt", "", std::string(1'000'001, 'a'), "line 1 is over the limit"},
      {"a.txt", "", std::string(1'000'001, '\n'), "1000000 lines"},
      {"a.xlsx", "", "PK\x03\x04", "Save it as CSV"},
      {"a.csv", "", "id,text\n1,a\n", R"(2 columns (found: "id", "text"))"},
      {"a.csv", "body", "id,text\n1,a\n", "no column \"body\""},
      {"a.csv", "text", "text,text\n1,a\n", "2 columns called"},
      {"a.csv", "text", "id,text\n1,a\n2,b, c\n", "line 3 has 3 cells, not 2"},
      {"a.csv", "text", "id,text\n1,a\n2,\"cut o", "line 3 opens a quotation"},
      {"a.csv", "", "Sentences,\nid,text\n1,a\n2,b\n", R"(2 columns (found: "id", "text"))"},
      {"a.csv", "text", "id,text,note\n1,a,\n2,b, c,\n", "line 3 has 4 cells, not 3"},
      {"a.csv", "1", ",0,1\n0,a,b\n1,c,d\n", "pandas"},
      {"a.csv", "", "```csv\nA house.\n```\n", "code fence"},
      {"a.csv", "text", "\r\n```\r\ntext,id\r\na,1\r\n ``` \r\n\r\n", "code fence"},
      {"a.txt", "", "```text\nA house.\n```", "code fence"},
      {"a.jsonl", "", "```json\n\"A house.\"\n```", "code fence"},
      {"a.jsonl", "", "{\"a\": 1, \"b\": 2}", "--column"},
      {"a.jsonl", "a", "{\"a\": 1}\n{\"b\": 2}", "line 2 of"},
      {"a.json", "b", "[{\"a\": 1}]", "entry 1 of"},
  }));
  CHECK_THAT(refusal({.sentences = folder.write(name, content), .column = unless_empty(column)}),
             ContainsSubstring(name) && ContainsSubstring(cause));
}

TEST_CASE("what may be a header or another encoding is read as told, with a warning", "[inputs]") {
  const test::Scratch folder;
  CHECK_THAT(read_workload({.sentences = folder.write("a.csv", "Satz\nEin Haus.\n")}).warnings.at(0),
             ContainsSubstring("If it is a header"));
  CHECK_THAT(read_workload({.sentences = folder.write("a.txt", "café"), .encoding = "cp1252"}).warnings.at(0),
             ContainsSubstring("looks like UTF-8"));
  CHECK_THAT(read_workload({.sentences = folder.write("a.csv", "Review text\nA fine film.\n")}).warnings.at(0),
             ContainsSubstring("If it is a header"));
  CHECK_THAT(read_workload({.sentences = folder.write("a.txt", "id,text\n1,A fine film.\n")}).warnings.at(0),
             ContainsSubstring("looks like a table's header"));
}

TEST_CASE("a code fence within a text is text", "[inputs]") {
  const test::Scratch folder;
  CHECK(texts_of({.sentences = folder.write("a.txt", "```a```\n```b```\n")}) == Texts{"```a```", "```b```"});
  CHECK(texts_of({.sentences = folder.write("a.csv", "\"```c\nint a;\n```\"\n")}) == Texts{"```c\nint a;\n```"});
}

TEST_CASE("NaN is a missing value in JSON Lines, and a word in its texts", "[inputs]") {
  const test::Scratch folder;
  CHECK(texts_of({.sentences = folder.write("a.jsonl", R"({"t": "\" NaN \\"})"
                                                       "\n"
                                                       R"({"t": NaN})")}) == Texts{R"(" NaN \)"});
}

TEST_CASE("a column or an encoding that no file takes is refused", "[inputs]") {
  const test::Scratch folder;
  CHECK_THAT(refusal({.column = "a"}), ContainsSubstring("--column has no file"));
  CHECK_THAT(refusal({.encoding = "cp949"}), ContainsSubstring("--encoding has no file"));
  CHECK_THAT(refusal({.sentences = folder.write("a.txt", "a"), .encoding = "morse"}), ContainsSubstring("no encoding"));
}

TEST_CASE("one table gives pairs and their references, row by row", "[inputs]") {
  const test::Scratch folder;
  Settings settings{.pairs = folder.write("a.csv", "q,p,gold\n\"a\r\nb\",c,yes\n,,\nd,e,no\n"),
                    .column = "q",
                    .pair_column = "p",
                    .reference_column = "gold"};
  CHECK(texts_of(settings) == Texts{"a\nb+c", "d+e"});
  CHECK(read_workload(settings).references == Texts{"yes", "no"});
  folder.write("a.csv", "q,p,gold\na,b,\n,,yes\n");
  CHECK_THAT(refusal(settings), ContainsSubstring("line 2 has an input, but no reference"));
}

TEST_CASE("an empty cell never moves a reference to another input", "[inputs]") {
  const test::Scratch folder;
  const Settings settings{.sentences = folder.write("a.csv", "id,text\n1,a\n2,\n3,c\n"),
                          .references = folder.write("b.txt", "x\ny\n"),
                          .column = "text"};
  CHECK_THAT(refusal(settings), ContainsSubstring("line 3 is blank in"));
  folder.write("b.txt", "x\n\nz\n");
  CHECK(read_workload(settings).references == Texts{"x", "z"});
}

TEST_CASE("a column is the candidates' where the sentences are plain text", "[inputs]") {
  const test::Scratch folder;
  CHECK(read_workload({.sentences = folder.write("a.TXT", "a, b"),
                       .candidates = folder.write("b.csv", "id,proverb\n1,c\n"),
                       .column = "proverb"})
            .candidates == Texts{"c"});
}

}  // namespace
}  // namespace wisdom::inputs
