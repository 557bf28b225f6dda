#include <fstream>

#include <fmt/format.h>

#include "fixture.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::checkpoint {
namespace {

/// What PyTorch and safetensors read from each fixture.
const Json& expected() {
  static const auto all = read_json(fixture("expected.json"), Fault::input);
  return all;
}

/// The number of elements from the first to the last, gaps included.
std::size_t extent(const TensorView& tensor) {
  std::int64_t last = 0;
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.shape[axis] == 0) return 0;
    last += (tensor.shape[axis] - 1) * tensor.strides[axis];
  }
  return static_cast<std::size_t>(last + 1);
}

bool within_bytes(const TensorView& tensor) {
  if (extent(tensor) == 0) return tensor.bytes.empty();
  return tensor.bytes.size() >= extent(tensor) && tensor.bytes.size() % extent(tensor) == 0;
}

std::string row_major_hex(const TensorView& tensor) {
  std::int64_t count = 1;
  for (const auto size : tensor.shape) count *= size;
  std::string hex;
  for (std::int64_t index = 0; index < count; ++index) {
    std::int64_t element = 0;
    auto rest = index;
    for (auto axis = tensor.shape.size(); axis-- > 0; rest /= tensor.shape[axis]) {
      element += rest % tensor.shape[axis] * tensor.strides[axis];
    }
    const auto width = tensor.bytes.size() / extent(tensor);
    for (const auto byte : tensor.bytes.subspan(static_cast<std::size_t>(element) * width, width)) {
      hex += fmt::format("{:02x}", std::to_integer<int>(byte));
    }
  }
  return hex;
}

Json describe(const Checkpoint& checkpoint) {
  Json all;
  for (const auto& [name, tensor] : checkpoint.tensors) {
    all[name] = {{"dtype", tensor.dtype_name},
                 {"shape", tensor.shape},
                 {"strides", tensor.strides},
                 {"row_major_hex", row_major_hex(tensor)}};
  }
  return all;
}

/// Empty where the file is refused with an `Error`. Any other exception fails the test.
std::optional<Checkpoint> try_open(const fs::path& path) {
  try {
    return open_checkpoint(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

TEST_CASE("every format gives the tensors that PyTorch reads from it", "[checkpoint]") {
  REQUIRE(expected().size() == 12);
  for (const auto& [name, tensors] : expected().items()) {
    CAPTURE(name);
    const auto checkpoint = open_checkpoint(fixture(name));
    CHECK(checkpoint.path == fixture(name));
    CHECK(describe(checkpoint).dump() == tensors.dump());
  }
}

TEST_CASE("each type of element has its dtype", "[checkpoint]") {
  using enum Dtype;
  const std::map<std::string, Dtype> dtypes{{"float64", f64}, {"float32", f32},  {"float16", f16},  {"bfloat16", bf16},
                                            {"int64", i64},   {"int32", i32},    {"int16", i16},    {"int8", i8},
                                            {"uint8", u8},    {"bool", boolean}, {"float8", other}, {"uint16", other}};
  for (const auto* file : {"plain.safetensors", "zip.bin"}) {
    const auto checkpoint = open_checkpoint(fixture(file));
    for (const auto& [name, dtype] : dtypes) CHECK(checkpoint.tensors.at(name).dtype == dtype);
  }
}

TEST_CASE("tied tensors share their bytes, which stay in the file unless it is deflated", "[checkpoint]") {
  for (const std::string file : {"zip.bin", "legacy.bin", "deflated.bin"}) {
    const auto checkpoint = open_checkpoint(fixture(file));
    CHECK(checkpoint.tensors.at("tied").bytes.data() == checkpoint.tensors.at("table").bytes.data());
    CHECK(checkpoint.tensors.at("tied").mapped == (file != "deflated.bin"));
  }
}

TEST_CASE("a Lightning checkpoint gives the hyper-parameters that are whole numbers", "[checkpoint]") {
  const std::map<std::string, std::int64_t> numbers{{"k", 11}, {"offset", -3}, {"seed", std::int64_t{1} << 40U}};
  CHECK(open_checkpoint(fixture("lightning.ckpt")).hyper_parameters == numbers);
  CHECK(open_checkpoint(fixture("lightning_legacy.ckpt")).hyper_parameters == numbers);
}

TEST_CASE("the optimizer's state is never read", "[checkpoint]") {
  // The model's two storages come first. The others lose their records.
  auto content = content_of("lightning.ckpt");
  for (char key = '2'; key <= '7'; ++key) {
    for (int copy = 0; copy < 2; ++copy)
      content = replaced(content, fmt::format("/data/{}", key), fmt::format("/gone/{}", key));
  }
  const Scratch scratch;
  CHECK(describe(open_checkpoint(scratch.write("model.ckpt", content))).dump() == expected()["lightning.ckpt"].dump());
}

TEST_CASE("a file that is cut off anywhere is refused or gives the right values", "[checkpoint]") {
  const Scratch scratch;
  fs::copy(fixture("sharded"), scratch / "sharded");
  for (const auto& [name, tensors] : expected().items()) {
    const auto path = scratch.write(name, content_of(name));
    for (auto size = fs::file_size(path); size-- > 0;) {
      fs::resize_file(path, size);
      const auto checkpoint = try_open(path);
      if (checkpoint && describe(*checkpoint) != tensors) FAIL(name << " gives other values at " << size << " bytes");
    }
    scratch.write(name, content_of(name).substr(0, fs::file_size(fixture(name)) - 10));
    CHECK_THAT(refusal_of(path, Fault::model_files), ContainsSubstring("cut off") && ContainsSubstring(path.string()));
  }
}

TEST_CASE("a file with any one byte changed is refused or keeps its tensors within their bytes", "[checkpoint]") {
  const Scratch scratch;
  for (const auto* name : {"plain.safetensors", "zip64.bin", "legacy4.bin", "deflated.bin"}) {
    const auto content = content_of(name);
    const auto path = scratch.write(name, content);
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const auto put = [&](std::size_t at, int byte) {
      file.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(byte)).flush();
    };
    std::size_t refused = 0;
    for (std::size_t at = 0; at < content.size(); ++at) {
      for (const int byte : {content[at] + 1, 0xff}) {
        put(at, byte);
        const auto checkpoint = try_open(path);
        refused += checkpoint ? 0 : 1;
        if (!checkpoint) continue;
        for (const auto& [key, tensor] : checkpoint->tensors) {
          if (!within_bytes(tensor)) FAIL(name << " has a tensor outside its bytes after byte " << at);
        }
      }
      put(at, content[at]);
    }
    CHECK(refused > 0);
  }
}

TEST_CASE("shards may be links out of their folder, as in the hub's cache", "[checkpoint]") {
  const Scratch scratch;
  for (const auto& file : fs::directory_iterator(fixture("sharded"))) {
    fs::create_symlink(fs::absolute(file.path()), scratch / file.path().filename());
  }
  CHECK(describe(open_checkpoint(scratch / "model.safetensors.index.json")).dump() ==
        expected()["sharded/model.safetensors.index.json"].dump());
}

TEST_CASE("a safetensors file is known by its content, even where its length looks like another format",
          "[checkpoint]") {
  const Scratch scratch;
  for (const std::size_t length : {std::size_t{'{'}, std::size_t{0x0280}}) {
    std::string header = R"( {"w": {"dtype": "U8", "shape": [2], "data_offsets": [0, 2]}})";
    header.resize(length, ' ');
    const auto checkpoint = open_checkpoint(scratch.write("weights.bin", safetensors_file(header, "\x01\x02")));
    CHECK(row_major_hex(checkpoint.tensors.at("w")) == "0102");
  }
}

}  // namespace
}  // namespace wisdom::checkpoint
