#include <algorithm>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "fixture.hpp"

namespace wisdom::checkpoint {
namespace {

const auto kPageBytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));

/// How many of the tensor's pages this process has mapped, by the kernel's account.
std::size_t present_pages(const TensorView& tensor) {
  const auto first = reinterpret_cast<std::uintptr_t>(&tensor.bytes.front()) / kPageBytes;
  const auto last = reinterpret_cast<std::uintptr_t>(&tensor.bytes.back()) / kPageBytes;
  std::vector<std::uint64_t> entries(last - first + 1);
  const Descriptor pagemap(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  if (pread(pagemap.get(), entries.data(), entries.size() * 8, static_cast<off_t>(first * 8)) <= 0) {
    SKIP("this kernel does not show a process its pages");
  }
  return static_cast<std::size_t>(std::ranges::count_if(entries, [](auto entry) { return entry >> 63U != 0; }));
}

TEST_CASE("touch brings a tensor's pages in, and release gives them back but keeps it readable", "[checkpoint]") {
  constexpr std::size_t kPages = 2048;
  const auto size = kPages * kPageBytes;
  const auto header = fmt::format(R"({{"w": {{"dtype": "U8", "shape": [{0}], "data_offsets": [0, {0}]}}}})", size);
  const Scratch scratch;
  const auto checkpoint = open_checkpoint(scratch.write("weights", safetensors_file(header, std::string(size, 'x'))));
  const auto& tensor = checkpoint.tensors.at("w");

  touch(tensor);
  release(tensor);
  CHECK(tensor.bytes[size / 2] == std::byte{'x'});

  release(tensor);
  CHECK(present_pages(tensor) <= 2);
  touch(tensor);
  CHECK(present_pages(tensor) == kPages + 1);
}

TEST_CASE("release leaves a tensor in memory as it is", "[checkpoint]") {
  const std::vector memory(8 * kPageBytes, std::byte{7});
  const TensorView tensor{.bytes = memory, .mapped = false};
  touch(tensor);
  release(tensor);
  CHECK(std::ranges::count(memory, std::byte{7}) == std::ssize(memory));
}

}  // namespace
}  // namespace wisdom::checkpoint
