#include <cerrno>
#include <cstdint>

#include <sys/mman.h>
#include <unistd.h>

#include "wisdom/checkpoint/checkpoint.hpp"

namespace wisdom::checkpoint {
namespace {

// MADV_POPULATE_READ. The C library's headers may be older than the kernel, which has it since Linux 5.14.
constexpr int kPopulateRead = 22;

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::size_t offset_in_page(const std::byte* address) {
  return reinterpret_cast<std::uintptr_t>(address) % page_bytes();
}

bool advise(const std::byte* start, std::size_t size, int advice) {
  return madvise(const_cast<std::byte*>(start), size, advice) == 0;
}

}  // namespace

void touch(const TensorView& tensor) {
  const auto bytes = tensor.bytes;
  if (!tensor.mapped || bytes.empty()) return;
  const auto lead = offset_in_page(bytes.data());
  if (advise(bytes.data() - lead, lead + bytes.size(), kPopulateRead)) return;
  // Reading such a page would end the process with SIGBUS.
  if (errno == EFAULT) {
    throw Error(Fault::model_files, "cannot read the checkpoint's weights",
                "the file shrank after it was opened, or its disk failed", "Run again once nothing writes to it.");
  }
  const volatile std::byte* data = bytes.data();
  const auto page = page_bytes();
  for (std::size_t at = 0; at < lead + bytes.size(); at += page) {
    [[maybe_unused]] const std::byte read = data[at == 0 ? 0 : at - lead];
  }
}

void release(const TensorView& tensor) {
  // Memory that no file backs would come back as zeros.
  if (!tensor.mapped) return;
  // The pages at both ends stay: a neighbour that is used in place may share them.
  const auto page = page_bytes();
  const auto lead = (page - offset_in_page(tensor.bytes.data())) % page;
  if (tensor.bytes.size() < lead + page) return;
  advise(tensor.bytes.data() + lead, (tensor.bytes.size() - lead) / page * page, MADV_DONTNEED);
}

}  // namespace wisdom::checkpoint
