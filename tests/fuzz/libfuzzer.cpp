// What libFuzzer calls. scripts/fuzz names the harness, and a folder that has `seeds` and `files`, in the environment.
#include <cstdint>
#include <cstdlib>
#include <map>

#include <sys/mman.h>
#include <unistd.h>

#include "harness.hpp"

namespace {

using namespace wisdom;

const fuzz::Harness* harness = nullptr;
fs::path files;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, cppcoreguidelines-owning-memory): these are C's interfaces.
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* name = std::getenv("WISDOM_FUZZ_HARNESS");
  const char* folder = std::getenv("WISDOM_FUZZ_FOLDER");
  fuzz::require(name != nullptr && folder != nullptr, "scripts/fuzz starts this program");
  const std::map<std::string_view, const fuzz::Harness*> harnesses{{"pickle", &fuzz::kPickle},
                                                                   {"safetensors", &fuzz::kSafetensors},
                                                                   {"tokenizer", &fuzz::kTokenizer},
                                                                   {"record", &fuzz::kRecord},
                                                                   {"protocol", &fuzz::kProtocol}};
  harness = harnesses.at(name);
  files = fs::path(folder) / "files";
  for (int number = 0; const auto& seed : harness->seeds()) {
    fuzz::put_file(fs::path(folder) / "seeds" / std::to_string(++number), seed);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::accepts(*harness, {reinterpret_cast<const char*>(data), size}, files);
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  if (harness == &fuzz::kPickle || seed % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  std::mt19937 random(seed);
  std::string input(reinterpret_cast<const char*>(data), size);
  fuzz::mutate_json(input, random);
  return input.copy(reinterpret_cast<char*>(data), most);
}

// scripts/lib/fuzz.mk has `MappedFile` call these two. AddressSanitizer knows where a block of the heap ends, but a
// mapping goes on to the end of its page.

void* map_to_heap(void* /*address*/, std::size_t size, int /*access*/, int /*flags*/, int file, off_t offset) {
  void* block = std::malloc(size);
  if (std::cmp_equal(pread(file, block, size, offset), size)) return block;
  std::free(block);
  return MAP_FAILED;
}

int unmap_from_heap(void* block, std::size_t /*size*/) {
  std::free(block);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming, cppcoreguidelines-owning-memory)
