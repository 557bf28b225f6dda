#include "wisdom/graph/gguf.hpp"

#include "served.hpp"

using namespace wisdom;
using namespace wisdom::test;

namespace {

/// tests/fixtures/make_gguf.py wrote these with the `gguf` package.
const fs::path kGgufFiles = fs::absolute("tests/fixtures/gguf");

/// It takes llama-server's flags, and logs its features as that does.
std::string stand_in_llama(const Scratch& folder, std::string_view features) {
  const auto program = folder.write("llama", fmt::format("#!/bin/sh\necho 'system_info: n_threads = 1 / 2 | CPU : {} "
                                                         "|'\nexec '{}' owner=llamacpp journal=journal \"$@\"\n",
                                                         features, test_server_program()));
  fs::permissions(program, fs::perms::owner_all);
  return program;
}

}  // namespace

TEST_CASE("a GGUF header tells the model's purpose, type and size, over all its parts", "[server]") {
  const auto chat = graph::read_gguf_facts(kGgufFiles / "chat-q8_0.gguf");
  CHECK(chat.architecture == "llama");
  CHECK(chat.quantization == "q8_0");
  CHECK(chat.parameters == 3L * 4L * 8);
  CHECK(chat.has_chat_template);
  CHECK(graph::read_gguf_facts(kGgufFiles / "split-00001-of-00003.gguf").parameters == 3L * 4L * 8);
  CHECK(graph::read_gguf_facts(kGgufFiles / "embedding-f16.gguf").purpose == graph::GgufFacts::Purpose::embedding);

  const Scratch folder;
  const auto whole = read_file(kGgufFiles / "chat-q8_0.gguf", Fault::input);
  for (std::size_t size = 1; size < 400; size += 7) {
    const auto cut = folder.write("cut.gguf", whole.substr(0, size));
    CHECK_THAT(error_of(Fault::model_files, [&] { std::ignore = graph::read_gguf_facts(cut); }),
               ContainsSubstring("cut.gguf"));
  }
}

TEST_CASE_METHOD(Bench, "a GGUF file runs on llama-server with our threads, as the file says", "[server]") {
  const Words llama{"--llama-server", stand_in_llama(folder, "SSE3 = 1 | AVX2 = 0"), "--threads", "1"};
  const auto result = measure(joined({"--model", kGgufFiles / "chat-q8_0.gguf"}, llama));
  CHECK(result["settings"]["backend"] == "llama.cpp");
  CHECK(result["model"]["precision"] == "q8_0");
  CHECK(result["model"]["chat_template"] == "unused");
  CHECK(result["engine"]["versions"]["processor features"] == "SSE3");
  CHECK_THAT(warnings_of(result), ContainsSubstring("uses SSE3, but not") && ContainsSubstring("AVX2"));
  CHECK_THAT(read_file(folder / "out" / result["log_file"].get<std::string>(), Fault::input),
             ContainsSubstring("--threads 1 ") && ContainsSubstring("its LLAMA_ARG_CACHE_RAM is 0"));
  CHECK(requests("/v1/completions").back()["body"]["prompt"] == "one two");

  CHECK(measure(joined({"--model", kGgufFiles / "chat-q8_0.gguf", "--chat"}, llama))["model"]["chat_template"] ==
        "applied");
  CHECK(measure(joined({"--model", kGgufFiles, "--quantization", "F16"}, llama))["model"]["task"] == "embedding");
  const auto split = measure(joined({"--model", kGgufFiles / "split-00001-of-00003.gguf"}, llama));
  CHECK(split["model"]["files"].size() == 3);
  CHECK(measure(joined({"--model", kGgufFiles / "split-00001-of-00003.gguf", "--chat"}, llama), 3)["status"] ==
        "unsupported");
}

TEST_CASE_METHOD(Bench, "without llama-server a GGUF file is unsupported, with how to get it", "[server]") {
  const Variable path("PATH", folder.path());
  const auto result = measure({"--model", kGgufFiles / "chat-q8_0.gguf"}, 3);
  CHECK(result["status"] == "unsupported");
  CHECK_THAT(result["failure"]["message"], ContainsSubstring("conda-forge") && ContainsSubstring("--llama-server"));
}
