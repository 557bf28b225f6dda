#include <algorithm>

#include <fmt/format.h>
#include <sys/stat.h>

#include "fixture.hpp"

namespace wisdom::checkpoint {
namespace {

using namespace std::string_literals;

/// A legacy `torch.save` file of the pickle `saved`, with one storage of four floats.
std::string legacy_file(const std::string& saved) {
  return "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.M\xe9\x03.}." + saved +
         "]U\x01ka.\x04\0\0\0\0\0\0\0"s + std::string(16, '\0');
}

/// Instructions that make a tensor of one dimension on that storage.
std::string tensor(std::int64_t offset, std::int64_t size, std::int64_t stride, std::string_view view = "N") {
  return fmt::format(
      "ctorch._utils\n_rebuild_tensor\n((U\x07storagectorch\nFloatStorage\nU\x01kU\x03gpuK\x04{}tQI{}\nI{}\n\x85I{}"
      "\n\x85tR",
      view, offset, size, stride);
}

std::string state_dict(const std::string& value) { return legacy_file("}U\x01w" + value + "s."); }

std::string refusal_of_content(const std::string& content, Fault fault = Fault::model_files) {
  const Scratch scratch;
  return refusal_of(scratch.write("weights", content), fault);
}

TEST_CASE("what PyTorch saves besides plain weights is refused by name, with advice", "[checkpoint]") {
  const std::map<std::string, std::string> causes{
      {"script.pt", "TorchScript archive"},
      {"module.pt", "whole pickled module"},
      {"module_legacy.pt", "whole pickled module"},
      {"module_inside.pt", "whole pickled module"},
      {"quantised.pt", "\"weight\" is quantised"},
      {"packed.pt", "is quantised"},
      {"sparse.pt", "sparse"},
      {"meta.pt", "meta_tensor"},
      {"negated.pt", "negated or conjugated view"},
      {"nested.pt", R"(none of "encoder", "epoch" is a tensor)"},
      {"tar.pt", "PyTorch's oldest format"},
      {"folder.zip", "no data.pkl"},
  };
  for (const auto& [name, cause] : causes) {
    const auto path = fixture("refused") / name;
    const auto message = refusal_of(path, Fault::unsupported);
    CHECK_THAT(message, ContainsSubstring(cause) && ContainsSubstring(path.string()));
    CHECK(std::ranges::count(message, '\n') == 2);
  }
}

TEST_CASE("a file that is no checkpoint is called what it is", "[checkpoint]") {
  const std::string padding(40, ' ');
  CHECK_THAT(refusal_of_content("version https://git-lfs.github.com/spec/v1\nsize 9\n"),
             ContainsSubstring("git lfs pull"));
  CHECK_THAT(refusal_of_content(""), ContainsSubstring("empty"));
  CHECK_THAT(refusal_of_content("<!DOCTYPE html>" + padding), ContainsSubstring("web page"));
  CHECK_THAT(refusal_of_content("some notes" + padding), ContainsSubstring("neither a safetensors file"));
  CHECK_THAT(refusal_of_content(R"({"model_type": "bert"})"), ContainsSubstring("weight_map"));
  CHECK_THAT(refusal_of_content("GGUF" + padding, Fault::unsupported), ContainsSubstring("GGUF"));
  CHECK_THAT(refusal_of(fixture("values2.pkl"), Fault::unsupported), ContainsSubstring("plain pickle"));
  CHECK_THAT(refusal_of(fixture("absent.bin"), Fault::model_files), ContainsSubstring("absent.bin"));
  const Scratch scratch;
  REQUIRE(mkfifo((scratch / "pipe").c_str(), 0600) == 0);
  CHECK_THAT(refusal_of(scratch / "pipe", Fault::model_files), ContainsSubstring("a pipe or a device"));
}

TEST_CASE("a pickle that names os.system runs nothing", "[checkpoint]") {
  const Scratch scratch;
  const auto command = "touch " + (scratch / "ran").string();
  const auto call = fmt::format("cos\nsystem\nU{:c}{}\x85R", static_cast<char>(command.size()), command);
  const auto path = scratch.write("model.bin", state_dict(tensor(0, 4, 1) + "sU\x01x" + call));
  CHECK(open_checkpoint(path).tensors.size() == 1);
  CHECK_FALSE(fs::exists(scratch / "ran"));
}

TEST_CASE("a tensor may reach the last element of its storage and no further", "[checkpoint]") {
  const Scratch scratch;
  const auto bytes_of = [&](const std::string& value) {
    return open_checkpoint(scratch.write("model.bin", state_dict(value))).tensors.at("w").bytes.size();
  };
  const std::string last_two = "U\x01vK\x02K\x02\x87";
  CHECK(bytes_of(tensor(1, 2, 2)) == 12);
  CHECK(bytes_of(tensor(0, 2, 1, last_two)) == 8);
  for (const auto& outside :
       {tensor(2, 2, 2), tensor(4, 1, 1), tensor(0, 5, 1), tensor(0, 5, std::int64_t{1} << 62U),
        tensor(INT64_MAX, 2, 1), tensor(0, 3, 1, last_two), tensor(0, 1, 1, "U\x01vK\x03K\x02\x87")}) {
    CHECK_THAT(refusal_of_content(state_dict(outside)), ContainsSubstring("\"w\" reaches outside its storage"));
  }
  for (const auto& negative : {tensor(-1, 1, 1), tensor(0, -1, 1), tensor(3, 2, -1)}) {
    CHECK_THAT(refusal_of_content(state_dict(negative)), ContainsSubstring("\"w\" is not described"));
  }
  CHECK_THAT(refusal_of_content(state_dict(tensor(0, INT64_MAX, 0))), ContainsSubstring("impossible shape"));
}

TEST_CASE("a safetensors header that contradicts its data is refused", "[checkpoint]") {
  const auto refusal = [](std::string_view from, std::string_view to, Fault fault = Fault::model_files) {
    const std::string header = R"({"a": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]},
                                   "b": {"dtype": "U8", "shape": [4], "data_offsets": [8, 12]}})";
    return refusal_of_content(safetensors_file(replaced(header, from, to), std::string(12, '\0')), fault);
  };
  CHECK_THAT(refusal("[2]", "[3]"), ContainsSubstring("\"a\" has 8 bytes"));
  CHECK_THAT(refusal("[2]", "[4611686018427387906]"), ContainsSubstring("\"a\" has 8 bytes"));
  CHECK_THAT(refusal("[2]", "[-2]"), ContainsSubstring("\"a\" lacks a valid"));
  CHECK_THAT(refusal("[8, 12]", "[4, 8]"), ContainsSubstring("\"b\" starts at byte 4"));
  CHECK_THAT(refusal("[8, 12]", "[12, 16]"), ContainsSubstring("\"b\" starts at byte 12"));
  CHECK_THAT(refusal("\"b\"", "\"a\""), ContainsSubstring("\"a\" starts at byte 8"));
  CHECK_THAT(refusal("U8", "Q3", Fault::unsupported), ContainsSubstring("unknown dtype \"Q3\""));
  CHECK_THAT(refusal_of_content(content_of("plain.safetensors") + "x"), ContainsSubstring("1 byte after"));
}

TEST_CASE("an index must name shards that are in its folder and hold its tensors", "[checkpoint]") {
  const Scratch scratch;
  const auto outside = scratch.write("outside.safetensors", content_of("plain.safetensors"));
  scratch.write("model/inside.safetensors", content_of("plain.safetensors"));
  const auto refusal = [&](const std::string& shard, std::string_view name = "float32") {
    const auto index = fmt::format(R"({{"weight_map": {{"{}": "{}"}}}})", name, shard);
    return refusal_of(scratch.write("model/index.json", index), Fault::model_files);
  };
  CHECK_THAT(refusal("../outside.safetensors"), ContainsSubstring("not inside its folder"));
  CHECK_THAT(refusal(outside.string()), ContainsSubstring("not inside its folder"));
  CHECK_THAT(refusal("absent.safetensors"), ContainsSubstring("\"absent.safetensors\" is missing"));
  CHECK_THAT(refusal("inside.safetensors", "other"), ContainsSubstring("lacks tensor \"other\""));
  CHECK_THAT(refusal("index.json"), ContainsSubstring("neither a safetensors file"));
}

}  // namespace
}  // namespace wisdom::checkpoint
