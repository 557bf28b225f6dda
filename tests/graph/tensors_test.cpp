#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "run_graph.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/graph/onnx.hpp"

namespace wisdom::test {
namespace {

using Catch::Matchers::ContainsSubstring;

Json expected(const std::string& name) { return read_json(fixture("expected.json"), Fault::input).at(name); }

TEST_CASE("a graph that answers in microseconds gets a real figure, in inputs a second", "[graph]") {
  const auto ran = run_briefly({"--model", fixture("linear.onnx")});
  check_near(ran.vector(), expected("linear"));
  CHECK(ran.result["settings"]["backend"] == "onnxruntime");
  CHECK(ran.result["model"]["parameters"] == 12);
  CHECK(ran.result["summary"]["sentence_latency_ns"]["median"] > 0);
  CHECK(ran.result["sentences"][0]["parts_ns"].size() == 1);
  CHECK_FALSE(ran.result["processes"][0]["stages_ns"].contains("tokenizer"));
  CHECK_THAT(ran.outcome.out, ContainsSubstring("inputs/s"));
}

TEST_CASE("inputs of every type are seeded as the protocol says, for each input of a batch", "[graph]") {
  const auto ran = run_briefly({"--model", fixture("types.onnx"), "--batch", "3"});
  check_near(ran.vector(), expected("types"), 0);
  CHECK_THAT(ran.outcome.out, ContainsSubstring("bytes as uint8 3x3"));
}

TEST_CASE("a detector takes an image and a CSV file as its two inputs", "[graph]") {
  const auto [model, photo, batch] = GENERATE(table<std::string, std::string, std::string>(
      {{"detector.onnx", "photo.png", "1"}, {"detector.onnx", "photo.jpg", "4"}, {"detector.pt", "photo.png", "2"}}));
  const auto ran = run_briefly({"--model", fixture(model), "--input", "image=" + fixture(photo), "--input",
                                "boxes=" + fixture("boxes.csv"), "--batch", batch});
  check_near(ran.vector(), expected("detector " + photo));
}

TEST_CASE("an image keeps its size, and becomes grey bytes, for a graph that asks for that", "[graph]") {
  check_near(run_briefly({"--model", fixture("grey.onnx"), "--input", "image=" + fixture("photo.png")}).vector(),
             expected("grey"), 0);
}

TEST_CASE("shapes come from a trace's example or from --shape, and an open one is asked for", "[graph]") {
  const auto traced = run_briefly({"--model", fixture("detector.pt")});
  check_near(traced.vector(), expected("detector seeded"));
  CHECK(traced.result["model"]["warm_up_passes"] >= 3);
  check_near(
      run_briefly({"--model", fixture("scripted.pt"), "--shape", "image=1x3x6x8", "--shape", "boxes=1x2x4"}).vector(),
      expected("detector seeded"));
  CHECK_THAT(run_briefly({"--model", fixture("detector.onnx")}, 3).failure(),
             ContainsSubstring("1x?x4") && ContainsSubstring("--shape boxes="));
}

TEST_CASE("inputs that a graph cannot take fail in the runtime's own words", "[graph]") {
  const auto ran = run_briefly({"--model", fixture("batch-1.onnx"), "--batch", "8"}, 3);
  CHECK(ran.result["status"] == "unsupported");
  CHECK_THAT(ran.failure(), ContainsSubstring("Got: 8 Expected: 1"));
  CHECK_THAT(run_briefly({"--model", fixture("detector.pt"), "--shape", "image=1x3x9x9"}, 3).failure(),
             ContainsSubstring("cannot be multiplied"));
}

TEST_CASE("an input that the graph lacks, or values that its type cannot hold, are refused", "[graph]") {
  CHECK_THAT(run_briefly({"--model", fixture("linear.onnx"), "--shape", "z=1x4"}, 3).failure(),
             ContainsSubstring("no input \"z\"") && ContainsSubstring("are: x"));
  CHECK_THAT(run_briefly({"--model", fixture("types.onnx"), "--input", "ids=" + fixture("boxes.csv")}, 3).failure(),
             ContainsSubstring("takes int64") && ContainsSubstring("0.5"));
}

TEST_CASE("external data is among the model's files, also behind links as in the hub's cache", "[graph]") {
  const Scratch folder;
  // Files that several models may share have folders of their own there.
  const std::string blobs = GENERATE("blobs/0", "blobs/");
  make_folder(folder / "snapshot");
  const auto* inner = blobs.ends_with('/') ? "/0" : "";
  for (const std::string name : {"external.onnx", "external.data"}) {
    const auto blob = (fs::path(blobs) += name.substr(9)) += inner;
    fs::create_symlink(folder.write(blob, read_file(fixture(name), Fault::input)), folder / "snapshot" / name);
  }
  const auto ran = run_briefly({"--model", folder / "snapshot/external.onnx"});
  check_near(ran.vector(), expected("linear"));
  CHECK(ran.result["model"]["files"].at(1)["name"] == "external.data");
  fs::remove(folder / "snapshot/external.data");
  CHECK_THAT(run_briefly({"--model", folder / "snapshot/external.onnx"}, 3).failure(),
             ContainsSubstring("no external.data"));
}

TEST_CASE("the record holds the precision that ran, and another that is asked for is refused", "[graph]") {
  const auto int8 = run_briefly({"--model", fixture("int8.onnx")});
  CHECK(int8.result["model"]["precision"] == "int8");
  check_near(int8.vector(), expected("int8"));
  const auto fp16 = run_briefly({"--model", fixture("fp16.onnx"), "--precision", "fp16"});
  CHECK_THAT(fp16.outcome.out, ContainsSubstring("casts to fp32"));
  check_near(fp16.vector(), expected("fp16"), 1e-2);
  CHECK(run_briefly({"--model", fixture("linear.onnx"), "--precision", "int8"}, 3).result["status"] == "unsupported");
  CHECK(run_briefly({"--model", fixture("int8.onnx"), "--precision", "fp32"}, 3).result["status"] == "unsupported");
}

TEST_CASE("an ONNX file that is cut off anywhere in its graph is refused", "[graph]") {
  const Scratch folder;
  const auto whole = read_file(fixture("linear.onnx"), Fault::input);
  constexpr std::size_t kBytesAfterGraph = 6;
  for (std::size_t size = 1; size < whole.size() - kBytesAfterGraph; ++size) {
    const auto path = folder.write("cut.onnx", whole.substr(0, size));
    CHECK_THAT(error_of(Fault::model_files, [&] { std::ignore = graph::read_onnx_facts(path); }),
               ContainsSubstring("cut off"));
  }
}

}  // namespace
}  // namespace wisdom::test
