#pragma once

#include <string>
#include <string_view>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"
#include "wisdom/checkpoint/checkpoint.hpp"

namespace wisdom::checkpoint {

using Catch::Matchers::ContainsSubstring;
using test::Scratch;

inline fs::path fixture(const fs::path& name) { return "tests/fixtures/checkpoints" / name; }

inline std::string content_of(const fs::path& name) { return read_file(fixture(name), Fault::input); }

inline std::string refusal_of(const fs::path& path, Fault fault) {
  return test::error_of(fault, [&] { (void)open_checkpoint(path); });
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  const auto at = text.find(from);
  REQUIRE(at != std::string::npos);
  return text.replace(at, from.size(), to);
}

inline std::string safetensors_file(const std::string& header, const std::string& data) {
  const std::uint64_t size = header.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) + header + data;
}

}  // namespace wisdom::checkpoint
