#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "run_graph.hpp"

namespace wisdom::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Takes the interpreter's place, and notes its arguments in the file `arguments`.
std::string stand_in_python(const Scratch& folder) {
  const auto path = folder.write(
      "python", "#!/bin/sh\necho \"$@\" >'" + (folder / "arguments").string() + "'\nexec " + test_worker() + "\n");
  fs::permissions(path, fs::perms::owner_all);
  return path;
}

std::string arguments_in(const Scratch& folder) { return read_file(folder / "arguments", Fault::input); }

fs::path copy_model(const Scratch& folder) {
  fs::copy("tests/fixtures/models/bert-mlm", folder / "model");
  return folder / "model";
}

TEST_CASE("a script needs no model, implies its back end, and names the case", "[graph]") {
  const Scratch folder;
  const auto script = folder.write("mine.py", "");
  const auto ran = run_briefly({"--script", script, "--python", stand_in_python(folder)});
  CHECK(ran.result["settings"]["backend"] == "script");
  CHECK(ran.result["id"].get<std::string>().starts_with(script.string() + " python="));
  CHECK_THAT(arguments_in(folder), ContainsSubstring("libexec/wisdom-bench/python/worker.py script"));
}

TEST_CASE("a missing interpreter is unsupported, with advice", "[graph]") {
  const auto ran = run_briefly({"--model", "demo", "--backend", "transformers", "--python", "no-such-python"}, 3);
  CHECK(ran.result["status"] == "unsupported");
  CHECK_THAT(ran.failure(), ContainsSubstring("no-such-python") && ContainsSubstring("--python"));
}

TEST_CASE("auto takes the native engine where it can and transformers otherwise, and says which", "[graph]") {
  const Scratch folder;
  const Words words{"--model", copy_model(folder), "--backend", "auto", "--python", stand_in_python(folder)};
  const auto native = run_briefly(words);
  CHECK(native.result["settings"]["backend"] == "libtorch");
  CHECK_THAT(native.outcome.out,
             ContainsSubstring("auto chose the native engine") && ContainsSubstring("your Python's"));

  folder.write("model/config.json", R"({"model_type": "mamba"})");
  const auto python = run_briefly(words);
  CHECK(python.result["settings"]["backend"] == "transformers");
  CHECK(python.result["id"] == native.result["id"]);
  CHECK_THAT(python.outcome.out, ContainsSubstring("auto chose transformers") && ContainsSubstring("mamba") &&
                                     !ContainsSubstring("your Python's"));

  folder.write("model/config.json", "{");
  CHECK(run_briefly(words, 3).result["settings"]["backend"] == "libtorch");
}

TEST_CASE("transformers gets its tokenizer's files, and the model's code only when it is trusted", "[graph]") {
  const Scratch folder;
  Words words{"--model", copy_model(folder), "--backend", "transformers", "--python", stand_in_python(folder)};
  folder.write("model/config.json", R"({"auto_map": {"AutoModel": "own.Model"}})");
  folder.write("model/own.py", "from .layers import Block\n");
  folder.write("model/layers.py", "from .own import Model\n");
  for (const std::string name : {"merges.txt", "spiece.model", "generation_config.json"})
    folder.write("model/" + name, "{}");
  CHECK_THAT(run_briefly(words).result["model"]["files"].dump(),
             ContainsSubstring("merges.txt") && ContainsSubstring("spiece.model") &&
                 ContainsSubstring("generation_config.json") && !ContainsSubstring(".py"));
  words.emplace_back("--trust-remote-code");
  CHECK_THAT(run_briefly(words).result["model"]["files"].dump(),
             ContainsSubstring("own.py") && ContainsSubstring("layers.py"));
}

TEST_CASE("in ab, a flag goes to the side whose back end takes it", "[graph]") {
  const Scratch folder;
  run_program(folder, {"ab", "--model", fixture("linear.onnx"), "--python", stand_in_python(folder), "--vs",
                       "backend=openvino", "--processes", "1", "--repeats", "2"});
  CHECK_THAT(arguments_in(folder), ContainsSubstring("worker.py openvino"));
}

TEST_CASE("a flag that would be ignored is refused before anything runs", "[graph]") {
  const auto [words, cause] = GENERATE(table<Words, std::string>({
      {{"--model", "demo", "--backend", "libtorch", "--python", "python3"}, "--python means nothing"},
      {{"--model", "demo", "--backend", "libtorch", "--trust-remote-code"}, "--trust-remote-code means nothing"},
      {{"--model", "demo", "--backend", "libtorch", "--tokenizer-restore", "dill"},
       "--tokenizer-restore means nothing"},
      {{"--model", "demo", "--backend", "libtorch", "--chat"}, "--chat means nothing"},
      {{"--model", "demo", "--optimize", "none", "--chat"}, "no back end takes all"},
      {{"--model", "demo", "--requests", "2"}, "--backend openvino"},
      {{"--model", fixture("linear.onnx"), "--source-lang", "de"}, "--source-lang means nothing"},
      {{"--model", "demo", "--backend", "transformers", "--task", "embedding", "--beam", "2"}, "--task embedding"},
      {{"--model", "demo", "--backend", "script"}, "needs a script"},
      {{"--model", "demo", "--shape", "x=1x2"}, "cannot use --input or --shape"},
      {{"--script", "absent.py"}, "absent.py"},
      {{"--script", "absent.py", "--backend", "libtorch"}, "--script means nothing"},
      {{"--model", fixture("linear.onnx"), "--text", "tea"}, "no tokenizer"},
      {{"--model", fixture("linear.onnx"), "--shape", "x=1x0"}, "--shape cannot be"},
      {{"--model", fixture("linear.onnx"), "--input", "x"}, "--input cannot be"},
  }));
  CHECK_THAT(run_briefly(words, 2).outcome.err, ContainsSubstring(cause));
}

TEST_CASE("a file that another back end reads is unsupported, and that one is named", "[graph]") {
  CHECK_THAT(run_briefly({"--model", fixture("linear.onnx"), "--backend", "libtorch"}, 3).failure(),
             ContainsSubstring("Use --backend onnxruntime"));
}

}  // namespace
}  // namespace wisdom::test
