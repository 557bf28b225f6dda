#include "wisdom/engines/server/serve.hpp"

int main() { return wisdom::server::serve(); }
