#include <algorithm>
#include <cstring>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "harness.hpp"
#include "wisdom/checkpoint/checkpoint.hpp"
#include "wisdom/checkpoint/fairseq.hpp"
#include "wisdom/checkpoint/pickle.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::fuzz {
namespace {

constexpr std::size_t kLengthBytes = 8;

std::size_t element_bytes(checkpoint::Dtype dtype) {
  using enum checkpoint::Dtype;
  if (dtype == f64 || dtype == i64) return 8;
  if (dtype == f32 || dtype == i32) return 4;
  return dtype == f16 || dtype == bf16 || dtype == i16 ? 2 : 1;
}

void use_tensors(const fs::path& file) {
  const auto opened = checkpoint::open_checkpoint(file);
  for (const auto& [name, tensor] : opened.tensors) {
    require(tensor.shape.size() == tensor.strides.size(), "each axis has a stride");
    if (!tensor.bytes.empty()) {
      const volatile std::byte* bytes = tensor.bytes.data();
      [[maybe_unused]] const auto ends = bytes[0] | bytes[tensor.bytes.size() - 1];
    }
    if (tensor.dtype == checkpoint::Dtype::other || std::ranges::count(tensor.shape, 0) > 0) continue;
    std::int64_t last = 0;
    for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
      require(tensor.shape[axis] > 0 && tensor.strides[axis] >= 0, "no size or stride is negative");
      last += (tensor.shape[axis] - 1) * tensor.strides[axis];
    }
    require(std::cmp_less(last, tensor.bytes.size() / element_bytes(tensor.dtype)), "a tensor lies in its bytes");
  }
}

/// The first `count` pickles in `bytes`.
std::string pickles(std::string_view bytes, int count) {
  std::size_t size = 0;
  while (count-- > 0) size += checkpoint::pickle::read(std::as_bytes(std::span(bytes)).subspan(size), "").size_bytes;
  return std::string(bytes.substr(0, size));
}

std::vector<std::string> pickle_seeds() {
  const fs::path folder = "tests/fixtures/checkpoints";
  const std::set<fs::path> files(fs::recursive_directory_iterator(folder), {});
  // A pickle can change its length in the legacy layout, where no directory points past it.
  const auto legacy_start = pickles(fixture("checkpoints/legacy.bin"), 3);
  std::vector<std::string> seeds{pickles(fixture("fairseq/old-names.pt"), 4)};
  for (const auto& file : files) {
    const auto kind = file.extension();
    if (kind == ".pkl") seeds.push_back(legacy_start + read_file(file, Fault::input));
    if (kind == ".bin" || kind == ".pt" || kind == ".ckpt") seeds.push_back(read_file(file, Fault::input));
  }
  for (const auto* name : {"fairseq/dict-nested.pt", "fairseq/omegaconf-nested.pt"}) {
    const auto zip = fixture(name);
    seeds.push_back(legacy_start + pickles(zip.substr(zip.find("\x80\x02}")), 1));
  }
  return seeds;
}

void use_pickle(std::string_view input, const fs::path& folder) {
  const auto file = put_file(folder / "model.bin", input);
  try {
    std::ignore = checkpoint::read_fairseq_settings(file).dump();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): most checkpoints aren't fairseq's.
  }
  use_tensors(file);
}

/// With a separator in place of the header's length.
std::string unframed(std::string file) {
  std::uint64_t length = 0;
  std::memcpy(&length, file.data(), kLengthBytes);
  return file.insert(kLengthBytes + length, kSeparator).substr(kLengthBytes);
}

std::vector<std::string> safetensors_seeds() {
  const auto plain = fixture("checkpoints/plain.safetensors");
  const auto shard = unframed(fixture("checkpoints/sharded/model-00001-of-00002.safetensors"));
  auto index = read_json("tests/fixtures/checkpoints/sharded/model.safetensors.index.json", Fault::input);
  index["weight_map"] = {{index["weight_map"].begin().key(), "shard"}};
  return {plain, unframed(plain), shard, fmt::format("{}{}{}", shard, kSeparator, index.dump())};
}

/// A whole file; or a header and its data, which get the right length, and perhaps an index that names them "shard".
void use_safetensors(std::string_view input, const fs::path& folder) {
  const auto parts = parts_of(input);
  std::string content(input);
  if (parts.size() > 1) {
    const std::uint64_t length = parts[0].size();
    content.assign(reinterpret_cast<const char*>(&length), kLengthBytes).append(parts[0]).append(parts[1]);
  }
  const auto file = put_file(folder / "shard", content);
  use_tensors(parts.size() > 2 ? put_file(folder / "index.json", parts[2]) : file);
}

}  // namespace

const Harness kPickle{pickle_seeds, use_pickle};
const Harness kSafetensors{safetensors_seeds, use_safetensors};

}  // namespace wisdom::fuzz
