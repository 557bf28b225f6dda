#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;

namespace {

/// Holds the trained model's folder as `pl-en`.
struct Folder : test::Scratch {
  Folder() { fs::copy("tests/fixtures/fairseq/pl-en", *this / "pl-en"); }

  void move(const fs::path& from, const fs::path& to) const {
    fs::create_directories((*this / to).parent_path());
    fs::rename(*this / from, *this / to);
  }

  /// What it printed on both streams.
  [[nodiscard]] std::string run(std::vector<std::string> words, int code) const {
    words.insert(words.end(), {"--text", "Mała sowa lubi chleb.", "--processes=1", "--repeats=1", "--out=out"});
    const auto outcome = test::run_program(*this, words);
    INFO(outcome.out << outcome.err);
    REQUIRE(outcome.code == code);
    return outcome.out + outcome.err;
  }

  /// The role of each of the model's files, once it has given fairseq's translation.
  [[nodiscard]] Json files_of(const std::vector<std::string>& words) const {
    const auto expected = read_json("tests/fixtures/fairseq/expected.json", Fault::input);
    CHECK_THAT(run(words, 0), ContainsSubstring("translation") && !ContainsSubstring("--backend transformers"));
    const auto result = read_json(*this / "out/run.json", Fault::input).at("cases").at(0);
    REQUIRE(result["sentences"][0]["text"] == expected["texts"][5]);
    CHECK(result["sentences"][0]["output"]["text"] == expected["beam 5, batch 1"][5]["text"]);
    CHECK(result["processes"][0]["stages_ns"].size() == 7);
    Json roles;
    for (const auto& file : result["model"]["files"]) roles[file["name"].get<std::string>()] = file["role"];
    return roles;
  }
};

}  // namespace

TEST_CASE("a fairseq model's folder needs no flag, and the record names all its files", "[cli][fairseq]") {
  const Folder folder;
  folder.write("pl-en/checkpoint_last.pt", "");
  folder.write("pl-en/._dict.pl.txt", "");
  CHECK(folder.files_of({"--model=pl-en", "--backend=auto"}) == Json{{"checkpoint_best.pt", "weights"},
                                                                     {"dict.pl.txt", "description"},
                                                                     {"dict.en.txt", "description"},
                                                                     {"bpecodes", "description"}});
}

TEST_CASE("a fairseq checkpoint's dictionaries and codes may lie elsewhere", "[cli][fairseq]") {
  const Folder folder;
  folder.move("pl-en/checkpoint_best.pt", "best.pt");
  folder.move("pl-en/bpecodes", "merges");
  folder.write("pl-en/dict.de.txt", "");
  CHECK_THAT(folder.run({"--model=best.pt"}, 3), ContainsSubstring("dictionaries with --data"));
  CHECK_THAT(folder.run({"--model=best.pt", "--data=pl-en"}, 3), ContainsSubstring("--bpe-codes"));
  const auto files = folder.files_of(
      {"--model=best.pt", "--data=pl-en", "--bpe-codes=merges", "--source-lang=pl", "--target-lang=en", "--beam=5"});
  CHECK(files.size() == 4);
  CHECK(files["merges"] == "description");
}

TEST_CASE("what is ambiguous or missing among a fairseq model's files is named, with its flag", "[cli][fairseq]") {
  const Folder folder;
  CHECK_THAT(folder.run({"--model=pl-en", "--data=nowhere"}, 2), ContainsSubstring("--data nowhere"));
  CHECK_THAT(folder.run({"--model=pl-en", "--bpe-codes=nothing"}, 2), ContainsSubstring("cannot read nothing"));
  CHECK_THAT(folder.run({"--model=pl-en", "--source-lang=de"}, 2), ContainsSubstring("has no dict.de.txt"));

  folder.move("pl-en/bpecodes", "pl-en/codes.pl");
  folder.write("pl-en/codes.en", "");
  CHECK_THAT(folder.run({"--model=pl-en"}, 2), ContainsSubstring("codes.en or codes.pl"));
  CHECK(folder.files_of({"--model=pl-en", "--source-lang=pl"}).contains("codes.pl"));

  folder.move("pl-en/checkpoint_best.pt", "pl-en/checkpoint1.pt");
  folder.write("pl-en/checkpoint2.pt", "");
  CHECK_THAT(folder.run({"--model=pl-en"}, 2), ContainsSubstring("checkpoint1.pt or checkpoint2.pt"));
}

TEST_CASE("fairseq's flags are refused for other models, and other models' flags for fairseq's", "[cli][fairseq]") {
  const Folder folder;
  CHECK_THAT(folder.run({"--model=demo", "--lowercase"}, 2), ContainsSubstring("--lowercase means nothing to demo"));
  CHECK_THAT(folder.run({"--model=pl-en", "--tokenizer=demo"}, 2), ContainsSubstring("--tokenizer means nothing"));
  CHECK_THAT(folder.run({"--model=pl-en", "--task=embedding"}, 2), ContainsSubstring("--task embedding means nothing"));
  CHECK_THAT(folder.run({"--model=pl-en", "--backend=onnxruntime"}, 3), ContainsSubstring("Use --backend libtorch"));
}

TEST_CASE("the target language's codes are never taken for the source's", "[cli][fairseq]") {
  const Folder folder;
  folder.move("pl-en/bpecodes", "pl-en/codes.en");
  CHECK_THAT(folder.run({"--model=pl-en", "--source-lang=pl", "--target-lang=en"}, 3),
             ContainsSubstring("no codes were found"));
}

TEST_CASE("inputs that are in subwords already are not cut twice, and translations are joined", "[cli][fairseq]") {
  const Folder folder;
  const std::vector<std::string> words{"--model=pl-en", "--pretokenized", "--text=so@@ wa"};
  CHECK_THAT(folder.run(words, 3), ContainsSubstring("cut into subwords already"));
  fs::remove(folder / "pl-en/bpecodes");
  std::ignore = folder.run(words, 0);
  for (const auto run = read_json(folder / "out/run.json", Fault::input);
       const auto& sentence : run["cases"][0]["sentences"]) {
    CHECK_THAT(sentence["output"]["text"].get<std::string>(), !ContainsSubstring("@@"));
  }
}
