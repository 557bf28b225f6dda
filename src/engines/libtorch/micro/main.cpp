#include <cstdlib>

#include "wisdom/engines/libtorch/load.hpp"
#include "wisdom/worker/micro.hpp"

int main(int count, char** words) {
  std::_Exit(wisdom::worker::serve_micro({wisdom::libtorch::engine_info(), wisdom::libtorch::load}, count, words));
}
