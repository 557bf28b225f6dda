#include <cstdlib>

#include "wisdom/engines/onnxruntime/load.hpp"

int main() {
  // Without the runtime's destructors, which free nothing that the exit doesn't.
  std::_Exit(wisdom::worker::serve(
      {wisdom::onnxruntime::engine_info(), wisdom::onnxruntime::load, wisdom::onnxruntime::trace}));
}
