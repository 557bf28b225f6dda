#include "support/golden.hpp"

#include <cstdlib>

#include <catch2/catch_test_macros.hpp>

namespace wisdom::test {

void check_golden(const fs::path& file, const std::string& text) {
  if (std::getenv("WISDOM_UPDATE_GOLDEN") != nullptr) write_file(file, text);
  CHECK(text == read_file(file, Fault::input));
}

}  // namespace wisdom::test
