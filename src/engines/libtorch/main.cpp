#include <cstdlib>

#include "wisdom/engines/libtorch/load.hpp"

int main() {
  // Without LibTorch's destructors, which take a tenth of a second and free nothing that the exit doesn't.
  std::_Exit(wisdom::worker::serve({wisdom::libtorch::engine_info(), wisdom::libtorch::load, wisdom::libtorch::trace}));
}
