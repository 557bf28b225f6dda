#include <catch2/catch_test_macros.hpp>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::test {
namespace {

/// As PowerShell's `>` writes it.
void save_in_utf16(const fs::path& file) {
  const auto text = read_file(file, Fault::input);
  const auto wide = fs::path(std::u8string(text.begin(), text.end())).u16string();
  write_file(file, "\xFF\xFE" + std::string(reinterpret_cast<const char*>(wide.data()), 2 * wide.size()));
}

}  // namespace

TEST_CASE("a suite, its inputs, its models' text files and its record read the same in UTF-16", "[formats]") {
  const Scratch folder;
  fs::copy("tests/fixtures/models/bert-classifier", folder / "bert");
  fs::copy("tests/fixtures/fairseq/pl-en", folder / "fairseq");
  fs::copy("tests/fixtures/format-1/polish.txt", folder / "polish.txt");
  folder.write("suite.json", R"({"defaults": {"processes": 1, "repeats": 1, "threads": 1, "sentences": "polish.txt"},
      "cases": [{"model": "bert"}, {"model": "fairseq/checkpoint_best.pt", "bpe-codes": "fairseq/bpecodes",
                                    "source-lang": "pl", "target-lang": "en"}]})");
  const auto answers = [&](const std::string& out) {
    REQUIRE(run_program(folder, {"suite", "suite.json", "--out", out}).code == 0);
    auto found = Json::array();
    for (const auto run = read_json(folder / out / "run.json", Fault::input); const auto& result : run.at("cases")) {
      for (const auto& sentence : result.at("sentences"))
        found.push_back({sentence.at("token_ids"), sentence.at("output")});
    }
    return found;
  };
  const auto plain = answers("plain");
  const auto exported = run_program(folder, {"export", "plain"}).out;
  for (const auto* name : {"suite.json", "polish.txt", "bert/config.json", "bert/vocab.txt", "fairseq/bpecodes",
                           "fairseq/dict.pl.txt", "fairseq/dict.en.txt", "plain/run.json"}) {
    save_in_utf16(folder / name);
  }
  CHECK(answers("wide") == plain);
  const auto again = run_program(folder, {"export", "plain"});
  CHECK(again.code == 0);
  CHECK(again.out == exported);
}

}  // namespace wisdom::test
