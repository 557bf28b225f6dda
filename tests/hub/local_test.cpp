#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "fixture.hpp"

namespace wisdom::test {
namespace {

using Catch::Matchers::ContainsSubstring;

struct LocalFixture : HubFixture {
  LocalFixture() { request.model = folder.string(); }

  void hold(const Names& names) const {
    for (const auto& name : names) scratch.write(folder / name, "{}");
  }

  fs::path folder = scratch / "내 model";
};

TEST_CASE_METHOD(LocalFixture, "a folder gives the preferred file of each part asked for", "[hub]") {
  hold({"config.json", "tokenizer.json", "vocab.txt", "added_tokens.json", "model.safetensors", "pytorch_model.bin"});
  request.model += "/./";
  const auto located = locate();
  CHECK(names_of(located) == Names{"config.json", "tokenizer.json", "added_tokens.json", "model.safetensors"});
  CHECK(located.folder.string() == folder.string());
  CHECK(located.encoder_folder.string() == folder.string());
  CHECK(located.weights == folder / "model.safetensors");
  CHECK_FALSE(located.commit);

  fs::remove(folder / "tokenizer.json");
  request = {.model = folder / "config.json", .parts = {.config = false, .weights = false}};
  CHECK(names_of(locate()) == Names{"vocab.txt", "added_tokens.json", "config.json"});
  CHECK_FALSE(locate().weights);
}

TEST_CASE_METHOD(LocalFixture, "a tokenizer gets merges.txt and config.json only where it needs them", "[hub]") {
  hold({"config.json", "vocab.json", "merges.txt", "sentencepiece.bpe.model", "tokenizer_config.json"});
  request.parts = {.config = false, .weights = false};
  CHECK(names_of(locate()) == Names{"vocab.json", "merges.txt", "tokenizer_config.json", "config.json"});

  hold({"tokenizer.json"});
  scratch.write(folder / "tokenizer_config.json", R"({"tokenizer_class": "RobertaTokenizer"})");
  CHECK(names_of(locate()) == Names{"tokenizer.json", "tokenizer_config.json"});
}

TEST_CASE_METHOD(LocalFixture, "modules.json moves the encoder and adds its modules' files", "[hub]") {
  scratch.write(folder / "modules.json", R"([{"path": "0_Transformer", "type": "st.models.Transformer"},
      {"path": "./1_Pooling/", "type": "st.models.Pooling"}, {"path": "2_Dense", "type": "st.models.Dense"},
      {"path": "3_Normalize", "type": "st.models.Normalize"}])");
  hold({"0_Transformer/config.json", "0_Transformer/sentence_distilbert_config.json", "0_Transformer/vocab.txt",
        "0_Transformer/pytorch_model.bin", "config_sentence_transformers.json", "1_Pooling/config.json",
        "2_Dense/config.json"});
  CHECK_THAT(failure(Fault::model_files), ContainsSubstring("2_Dense/model.safetensors or 2_Dense/pytorch_model.bin"));

  hold({"2_Dense/pytorch_model.bin"});
  CHECK(names_of(locate()) ==
        Names{"0_Transformer/config.json", "modules.json", "0_Transformer/sentence_distilbert_config.json",
              "config_sentence_transformers.json", "1_Pooling/config.json", "2_Dense/config.json",
              "2_Dense/pytorch_model.bin", "0_Transformer/vocab.txt", "0_Transformer/pytorch_model.bin"});
  request.parts = {.config = false, .weights = false};
  CHECK(names_of(locate()) == Names{"0_Transformer/vocab.txt", "0_Transformer/config.json"});
  CHECK(locate().encoder_folder == folder / "0_Transformer");
}

TEST_CASE_METHOD(LocalFixture, "an index lists each of its shards once", "[hub]") {
  const auto index = scratch.write(folder / "model.safetensors.index.json",
                                   R"({"weight_map": {"a": "2.safetensors", "b": "1.safetensors",
                                                      "c": "2.safetensors"}})");
  hold({"config.json", "1.safetensors", "pytorch_model.bin"});
  CHECK_THAT(failure(Fault::model_files), ContainsSubstring("has no 2.safetensors"));
  hold({"2.safetensors"});
  for (const auto& model : {folder, index}) {
    request.model = model;
    CHECK(names_of(locate()) == Names{"config.json", "model.safetensors.index.json", "1.safetensors", "2.safetensors"});
    CHECK(locate().weights == index);
  }
}

TEST_CASE_METHOD(LocalFixture, "names that leave the folder are refused", "[hub]") {
  hold({"config.json", "../outside"});
  for (const auto& name : Names{"../outside", "a/../../outside", scratch / "outside", R"(..\\outside)", "C:outside",
                                R"(config.json\u0000x)"}) {
    scratch.write(folder / "pytorch_model.bin.index.json", R"({"weight_map": {"a": ")" + name + R"("}})");
    CHECK_THAT(failure(Fault::model_files), ContainsSubstring("not inside its folder"));
    scratch.write(folder / "modules.json", R"([{"type": "Transformer", "path": ")" + name + R"("}])");
    CHECK_THAT(failure(Fault::model_files), ContainsSubstring("modules.json") && ContainsSubstring("not inside"));
    fs::remove(folder / "modules.json");
  }
}

TEST_CASE_METHOD(LocalFixture, "a damaged listing is refused by name", "[hub]") {
  hold({"config.json"});
  for (const char* name : {"model.safetensors.index.json", "modules.json"}) {
    for (const char* content : {"", "7", "[7]", R"([{"type": 1, "path": ""}])", R"({"weight_map": {"a": 1}})"}) {
      scratch.write(folder / name, content);
      CHECK_THAT(failure(Fault::model_files), ContainsSubstring(name));
    }
  }
  fs::remove(folder / "modules.json");
  fs::create_symlink("gone", folder / "modules.json");
  CHECK_THAT(failure(Fault::model_files), ContainsSubstring("leads nowhere"));
}

TEST_CASE_METHOD(LocalFixture, "a folder without the usual weights names those that it has", "[hub]") {
  hold({"config.json", "last.ckpt", "tf_model.h5", "notes.txt"});
  CHECK_THAT(failure(Fault::model_files), ContainsSubstring("(last.ckpt or tf_model.h5) with --model"));
}

TEST_CASE_METHOD(LocalFixture, "a weights file without a config asks for --base-model", "[hub]") {
  request.model = scratch.write(folder / "last.ckpt", "x");
  CHECK_THAT(failure(Fault::model_files), ContainsSubstring("--base-model"));
  request.parts = {.config = false, .tokenizer = false};
  CHECK(names_of(locate()) == Names{"last.ckpt"});
}

TEST_CASE_METHOD(LocalFixture, "a linked file belongs to the folder of the link", "[hub]") {
  hold({"config.json"});
  fs::create_symlink(scratch.write("blobs/123", "x"), folder / "model.safetensors");
  request.model = folder / "model.safetensors";
  CHECK(locate().folder == folder);
  CHECK(locate().weights == folder / "model.safetensors");
}

TEST_CASE_METHOD(LocalFixture, "a path is never taken to the hub", "[hub]") {
  for (const auto& model : Names{folder, "./absent", "../absent", "runs/last.ckpt", "a/b/c", "two words", "a--b", ""}) {
    request.model = model;
    CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("No such file"));
  }
  // Tests run in the checkout's root, where this is both a folder and a valid hub name.
  request = {.model = "tests/hub", .parts = {.config = false, .weights = false}};
  CHECK(locate().folder == fs::current_path() / "tests/hub");
  request.revision = "main";
  CHECK_THAT(failure(Fault::input), ContainsSubstring("--revision"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(LocalFixture, "a file's identity is its etag, else its SHA-256, which is remembered", "[hub]") {
  const hub::File file{.path = scratch.write("weights", weights())};
  const auto long_ago = fs::last_write_time(file.path) - std::chrono::hours(1);
  fs::last_write_time(file.path, long_ago);
  CHECK(hub::identify({.path = file.path, .etag = kConfigEtag}) == kConfigEtag);
  CHECK(hub::identify(file) == kWeightsEtag);

  const auto memo = fs::directory_iterator(scratch / "own/wisdom-bench/digests")->path();
  auto text = content_of(memo);
  scratch.write(memo, text.replace(text.find(kWeightsEtag), 64, 64, 'f'));
  CHECK(hub::identify(file) == std::string(64, 'f'));

  const std::string abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";  // FIPS 180-2
  scratch.write("weights", "abc");
  fs::last_write_time(file.path, long_ago);
  CHECK(hub::identify(file) == abc);
  const Variable unwritable("XDG_CACHE_HOME", file.path);
  CHECK(hub::identify(file) == abc);
}

}  // namespace
}  // namespace wisdom::test
