#pragma once

#include <string>
#include <vector>

/// Each skips the running test where the machine or the build lacks something. None asks the code under test, or a
/// fault in that code would skip the test that should show it.
namespace wisdom::test {

/// Unless the kernel can drop a temporary file from its page cache.
void skip_without_eviction();

void skip_without_avx2();

/// If one of the program's `words` mentions ONNX, and CMake found no ONNX Runtime.
void skip_without_onnxruntime_for(const std::vector<std::string>& words);

}  // namespace wisdom::test
