#include "support/prerequisites.hpp"

#include <algorithm>

#include <catch2/catch_test_macros.hpp>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/scratch.hpp"

namespace wisdom::test {

void skip_without_eviction() {
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const Scratch folder;
  const Descriptor file(open(folder.write("page", std::string(page_bytes, 'x')).c_str(), O_RDONLY | O_CLOEXEC));
  REQUIRE(fsync(file.get()) == 0);
  REQUIRE(posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED) == 0);
  void* page = mmap(nullptr, page_bytes, PROT_READ, MAP_SHARED, file.get(), 0);
  REQUIRE(page != MAP_FAILED);
  unsigned char resident = 0;
  const int result = mincore(page, page_bytes, &resident);
  munmap(page, page_bytes);
  if (result != 0 || (resident & 1U) != 0) SKIP("nothing can be evicted from the folder for temporary files");
}

void skip_without_avx2() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return;
#endif
  SKIP("this processor lacks AVX2");
}

void skip_without_onnxruntime_for(const std::vector<std::string>& words) {
  constexpr int kFound = WISDOM_FOUND_ONNXRUNTIME;
  const auto mentions_onnx = [](const std::string& word) { return word.find("onnx") != std::string::npos; };
  if (kFound == 0 && std::ranges::any_of(words, mentions_onnx)) SKIP("built without ONNX Runtime");
}

}  // namespace wisdom::test
